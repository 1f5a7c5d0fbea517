use std::collections::BTreeSet;

use fastrand::Rng;

use super::block::changed_blocks;
use super::edge::dangerous_edges;
use super::lockstep::differences;
use crate::study::EdgeLabel::{self, Always, Case, Default, False, True};
use crate::study::{Block, Body, Edge, Handler};

/// Blocks as in `ab?1,2 c>2 d`: a letter is a line, and the numbers are successors.
fn body(text: &str) -> Body {
    let block = |text: &str| {
        let (lines, targets) = text.split_once(['?', '>']).unwrap_or((text, ""));
        let labels: &[EdgeLabel] = if text.contains('?') { &[True, False] } else { &[Always] };
        let targets = targets.split(',').flat_map(str::parse);
        let edges = labels.iter().zip(targets).map(|(&label, to)| Edge { label, to }).collect();
        Block { lines: lines.bytes().map(|line| [line; 4]).collect(), edges, handlers: Vec::new() }
    };
    Body::new(vec![0], text.split(' ').map(block).collect())
}

fn edges(old: &Body, new: &Body) -> [BTreeSet<u32>; 2] {
    [changed_blocks, dangerous_edges].map(|find| {
        differences(old, new, find).into_iter().flat_map(|danger| danger.edges).collect()
    })
}

#[test]
fn the_two_agree_on_an_edit_and_differ_where_there_was_no_block() {
    // Edge 0 enters, 1 and 2 are the branch, and 3 joins.
    let old = body("a?1,2 b>2 c");
    for (new, block, edge) in [
        ("a?1,2 x>2 c", &[1][..], &[1][..]),
        ("a?1,2 xb>2 c", &[1], &[1]),
        ("a?1,2 bx>2 c", &[1], &[3]),
        ("x?1,2 b>2 c", &[0], &[0]),
        // An `else` is added: only `edge` can tell who takes it.
        ("a?1,2 b>3 x>3 c", &[0], &[2]),
        // The same flow, in another order of the text.
        ("a?2,1 c b>1", &[1], &[]),
    ] {
        let expected = [block, edge].map(|edges| BTreeSet::from_iter(edges.iter().copied()));
        let found = edges(&old, &body(new));
        assert_eq!(found[1], expected[1], "{new}");
        assert!(
            found[0] == expected[0] || edge.is_empty() && !found[0].is_empty(),
            "{new}: {found:?}"
        );
    }
}

/// Few distinct lines, so that the diff has every chance to pair the wrong ones.
fn random_block(random: &mut Rng, blocks: u32) -> Block {
    let labels: &[EdgeLabel] = match random.u8(..8) {
        0 => &[],
        1..4 => &[Always],
        4..6 => &[True, False],
        6 => &[Case(1), Default],
        _ => &[Case(1), Case(2), Default],
    };
    let mut lines: Vec<[u8; 4]> = (0..random.u8(1..3)).map(|_| [random.u8(..3); 4]).collect();
    // As in real code, the last line decides what kind of edges follow.
    lines.last_mut().unwrap()[0] = match labels.first() {
        Some(Always) => 0,
        Some(True) => 10,
        Some(_) => 11,
        None => 12,
    };
    let edges = labels.iter().map(|&label| Edge { label, to: random.u32(..blocks) }).collect();
    let catches = random.bool().then(|| "E".into());
    let handlers =
        (random.u8(..4) == 0).then_some(Handler { catches, to: 1 }).into_iter().collect();
    Block { lines, edges, handlers }
}

fn edited(old: &Body, random: &mut Rng) -> Body {
    let mut new = old.clone();
    for _ in 0..random.u8(1..3) {
        let count = new.blocks.len() as u32;
        let (at, to) = (random.usize(..new.blocks.len()), random.u32(..count));
        let block = &mut new.blocks[at];
        match random.u8(..6) {
            0 => *block = random_block(random, count),
            1 => block.lines.insert(0, [0, 1, 1, 1]),
            2 => {
                if let Some(edge) = block.edges.first_mut() {
                    edge.to = to;
                }
            }
            3 => {
                for handler in &mut block.handlers {
                    handler.to = to;
                }
            }
            4 => block.edges.retain(|edge| edge.label != Case(1)),
            _ if block.lines.len() < 2 => {}
            _ => {
                let rest =
                    Block { lines: block.lines.split_off(block.lines.len() - 1), ..block.clone() };
                block.edges = vec![Edge { label: Always, to: count }];
                new.blocks.push(rest);
            }
        }
    }
    new
}

/// The lines that run, and the edges crossed. Each choice depends on the input and the time alone.
fn execute(body: &Body, input: u64) -> (Vec<[u8; 4]>, BTreeSet<u32>) {
    let (mut lines, mut crossed, mut at) = (Vec::new(), BTreeSet::from([0]), 0);
    'blocks: for _ in 0..200 {
        let block = &body.blocks[at as usize];
        let mut choice = 0;
        for line in &block.lines {
            lines.push(*line);
            choice = Rng::with_seed(input << 8 | lines.len() as u64).i64(..).rem_euclid(24);
            if lines.len() == 12 {
                break 'blocks;
            }
            if choice < 2 {
                let catches = |it: &&Handler| it.catches.is_none() || choice == 0;
                let Some(handler) = block.handlers.iter().find(catches) else { break 'blocks };
                at = handler.to;
                crossed.insert(1);
                continue 'blocks;
            }
        }
        let wanted = [Always, [True, False][choice as usize % 2], Case(choice % 3), Default];
        let taken =
            wanted.iter().find_map(|label| block.edges.iter().position(|it| it.label == *label));
        let Some(nth) = taken else { break };
        let before: usize = body.blocks[..at as usize].iter().map(|it| it.edges.len()).sum();
        crossed.insert((2 + before + nth) as u32);
        at = block.edges[nth].to;
    }
    (lines, crossed)
}

#[test]
fn in_any_graph_a_run_that_would_differ_crosses_a_danger_of_both() {
    let (mut differing, mut spared) = (0, [0, 0]);
    for seed in 0..3000 {
        let random = &mut Rng::with_seed(seed);
        let old = Body::new(vec![0, 1], (0..6).map(|_| random_block(random, 6)).collect());
        let new = edited(&old, random);
        let dangers = edges(&old, &new);
        for input in 0..12 {
            let (lines, crossed) = execute(&old, input);
            let differs = lines != execute(&new, input).0;
            differing += usize::from(differs);
            for (dangers, spared) in dangers.iter().zip(&mut spared) {
                assert!(!differs || !dangers.is_disjoint(&crossed), "seed {seed}, input {input}");
                *spared += usize::from(dangers.is_disjoint(&crossed));
            }
        }
    }
    assert!(
        differing > 5000 && 5000 < spared[0] && spared[0] < spared[1],
        "{differing} {spared:?}"
    );
}
