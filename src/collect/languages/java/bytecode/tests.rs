//! The expected offsets and graphs follow from `Flows.java` and chapter 3 of the JVM specification.

use super::code::ExceptionHandler;
use super::*;
use crate::study::EdgeLabel;

const FLOWS: &[u8] = include_bytes!("../../../../../tests/fixtures/classes/Flows.class");
const POP: u8 = 0x57;

fn flows() -> ClassFile {
    ClassFile::parse(FLOWS).unwrap()
}

fn code_of(class: &ClassFile, name: &str) -> Code {
    let method = class.methods.iter().find(|method| class.pool.text(method.name).unwrap() == name);
    method.unwrap().code(&class.pool).unwrap().unwrap()
}

fn code_from(bytes: &[u8]) -> Code {
    Code { max_stack: 1, max_locals: 1, bytes: bytes.into(), handlers: vec![], attributes: vec![] }
}

/// The edges of each block, as `label>target`.
fn edges_of(graph: &BytecodeGraph<'_>) -> Vec<String> {
    let mut blocks = Vec::new();
    for block in &graph.blocks {
        let edges = block.edges.iter().map(|edge| match edge.label {
            EdgeLabel::Case(key) => format!("{key}>{}", edge.to),
            label => format!("{label:?}>{}", edge.to),
        });
        blocks.push(edges.collect::<Vec<_>>().join(" "));
    }
    blocks
}

/// Code that pushes the number of an edge and pops it again.
fn probe(edge: u8) -> Vec<u8> {
    vec![op::SIPUSH, 0, edge, POP]
}

fn with_probes(class: &ClassFile, name: &str) -> Code {
    let code = code_of(class, name);
    let graph = BytecodeGraph::new(&code).unwrap();
    let probes: Vec<_> = (0..graph.edge_count() as u8).map(probe).collect();
    insert(&graph, &class.pool, Insertion::OnEdges(&probes)).unwrap()
}

fn stack_map(class: &ClassFile, code: &Code) -> Vec<u8> {
    let mut attributes = code.attributes.iter();
    attributes.find(|attribute| attribute.is(&class.pool, "StackMapTable")).unwrap().data.clone()
}

/// Interprets a method from `int` to `int`. Returns its result, and the probes that ran, in order.
fn interpret(code: &Code, argument: i32) -> (i32, Vec<i32>) {
    let instructions = code.instructions().unwrap();
    let (mut variables, mut stack, mut probes) = ([argument, 0], Vec::<i32>::new(), Vec::new());
    let mut offset = 0;
    loop {
        let instruction = instructions.iter().find(|each| each.offset == offset).unwrap();
        offset += 1 + instruction.operands.len();
        match (instruction.opcode, instruction.operands, &instruction.flow) {
            // `iconst_m1` to `iconst_5`, `bipush` and `sipush`
            (opcode @ 0x02..=0x08, ..) => stack.push(i32::from(opcode) - 3),
            (0x10, [value], _) | (op::SIPUSH, [0, value], _) => stack.push((*value).into()),
            // `iload_0`, `iload_1`, `istore_1` and `iinc`
            (0x1A, ..) => stack.push(variables[0]),
            (0x1B, ..) => stack.push(variables[1]),
            (0x3C, ..) => variables[1] = stack.pop().unwrap(),
            (0x84, [0, step], _) => variables[0] += i32::from(*step as i8),
            // `iadd`
            (0x60, ..) => {
                let sum = stack.pop().unwrap() + stack.pop().unwrap();
                stack.push(sum);
            }
            (POP, ..) => probes.push(stack.pop().unwrap()),
            // `ifge` and `ifle`
            (opcode @ (0x9C | 0x9E), _, Flow::Branch(target)) => {
                let value = stack.pop().unwrap();
                if (opcode == 0x9C && value >= 0) || (opcode == 0x9E && value <= 0) {
                    offset = *target;
                }
            }
            (_, _, Flow::Goto(target)) => offset = *target,
            (_, _, Flow::Switch { cases, default }) => {
                let value = stack.pop().unwrap();
                let case = cases.iter().find(|(key, _)| *key == value);
                offset = case.map_or(*default, |(_, target)| *target);
            }
            (_, _, Flow::Leave) => return (stack.pop().unwrap(), probes),
            _ => panic!("cannot interpret {instruction:?}"),
        }
    }
}

#[test]
fn a_class_is_read_and_written_back_to_the_byte() {
    let class = flows();
    assert_eq!(class.name().unwrap(), "Flows");
    assert_eq!(class.supertypes().unwrap(), ["java/lang/Object"]);
    assert_eq!(class.version, [0, 61]);
    let names: Vec<_> = class.methods.iter().map(|it| class.pool.text(it.name).unwrap()).collect();
    assert_eq!(names, ["<init>", "sign", "sum", "dense", "sparse", "parse", "make", "big"]);
    assert_eq!(class.to_bytes(), FLOWS);
}

#[test]
fn a_long_takes_two_places_in_the_pool() {
    let class = flows();
    let code = code_of(&class, "big");
    let (index, _) = code.instructions().unwrap()[0].constant().unwrap();
    let long = Constant::Number { tag: 5, bytes: 1_234_567_890_123_i64.to_be_bytes().into() };
    assert_eq!(class.pool.get(index).unwrap(), &long);
    assert_eq!(class.pool.get(index + 1).unwrap(), &Constant::Gap);
}

#[test]
fn a_file_that_is_cut_short_or_no_class_is_an_error() {
    for length in 0..FLOWS.len() {
        let error = ClassFile::parse(&FLOWS[..length]).unwrap_err();
        assert_eq!(error.to_string(), "the class file is cut short", "at {length} bytes");
    }
    assert_eq!(ClassFile::parse(b"PK\x03\x04").unwrap_err().to_string(), "not a class file");
}

#[test]
fn each_shape_of_control_flow_has_its_graph() {
    let class = flows();
    for (name, expected, edge_count) in [
        ("sign", &["True>2 False>1", "", ""][..], 3),
        ("sum", &["Always>1", "True>3 False>2", "Always>1", ""], 5),
        // The table has a row for 3, which leads to the default and so is no edge.
        ("dense", &["1>1 2>2 4>3 Default>4", "", "", "", ""], 5),
        ("sparse", &["1>1 1000>2 Default>3", "", "", ""], 4),
    ] {
        let code = code_of(&class, name);
        let graph = BytecodeGraph::new(&code).unwrap();
        assert_eq!(edges_of(&graph), expected, "{name}");
        assert_eq!((graph.edge_count(), &graph.entries[..]), (edge_count, &[0][..]), "{name}");
    }
}

#[test]
fn a_guarded_range_ends_a_block_and_its_handler_is_an_entry() {
    let code = code_of(&flows(), "parse");
    let graph = BytecodeGraph::new(&code).unwrap();
    let offsets: Vec<usize> = graph.blocks.iter().map(|block| block.offset).collect();
    assert_eq!(offsets, [0, 4, 5]);
    assert_eq!(edges_of(&graph), ["Always>1", "", ""]);
    assert_eq!(graph.entries, [0, 2]);
}

#[test]
fn broken_code_has_no_graph() {
    for (bytes, message) in [
        (&[][..], "a method has no instructions"),
        (&[op::GOTO, 0, 1], "a jump leads to no instruction"),
        (&[op::ICONST_1], "control leaves the code"),
        (&[0xFE], "unknown instruction 0xfe"),
    ] {
        assert_eq!(BytecodeGraph::new(&code_from(bytes)).err().unwrap().to_string(), message);
    }
}

#[test]
fn probes_report_the_edges_that_a_run_crosses_and_leave_its_result_alone() {
    let class = flows();
    for (name, argument, result, edges) in [
        ("sign", 5, 1, &[0, 1][..]),
        ("sign", -5, -1, &[0, 2]),
        ("sum", 0, 0, &[0, 1, 2]),
        ("sum", 2, 3, &[0, 1, 3, 4, 3, 4, 2]),
        ("dense", 1, 10, &[0, 1]),
        ("dense", 3, 0, &[0, 4]),
        ("dense", 4, 40, &[0, 3]),
        ("dense", 9, 0, &[0, 4]),
        ("sparse", 1000, 20, &[0, 2]),
        ("sparse", 7, 0, &[0, 3]),
    ] {
        assert_eq!(interpret(&code_of(&class, name), argument), (result, vec![]));
        let probed = with_probes(&class, name);
        assert_eq!(interpret(&probed, argument), (result, edges.into()), "{name}({argument})");
    }
}

#[test]
fn a_switch_is_padded_anew_wherever_it_moves() {
    let class = flows();
    let code = code_of(&class, "dense");
    for length in 1..=4 {
        // `iconst_0` leaves a value below those that the method uses.
        let prefix = vec![0x03; length];
        let graph = BytecodeGraph::new(&code).unwrap();
        let moved = insert(&graph, &class.pool, Insertion::AtEntry(&prefix)).unwrap();
        assert_eq!(interpret(&moved, 2), (20, vec![]));
    }
}

#[test]
fn a_landing_gets_the_frame_of_its_block_and_lines_move_with_their_code() {
    let class = flows();
    let code = with_probes(&class, "sign");
    let expected = [
        probe(0),
        vec![0x1A, 0x9C, 0, 9], // iload_0, ifge 14
        probe(2),
        vec![0x02, 0xAC], // iconst_m1, ireturn
        probe(1),
        vec![0x04, 0xAC], // iconst_1, ireturn
    ];
    assert_eq!(code.bytes, expected.concat());
    // Two frames of the kind "same", at 14 and at 14 + 1 + 3.
    assert_eq!(stack_map(&class, &code), [0, 2, 251, 0, 14, 251, 0, 3]);
    assert_eq!(code.line_numbers(&class.pool).unwrap(), [[0, 4], [12, 5], [18, 7]]);
}

#[test]
fn a_handler_leads_to_its_probe() {
    let class = flows();
    let original = code_of(&class, "parse").handlers[0];
    let code = with_probes(&class, "parse");
    assert_eq!(code.handlers, [ExceptionHandler { start: 0, end: 8, target: 13, ..original }]);
    assert_eq!(code.bytes[13..17], probe(1));
}

#[test]
fn frames_follow_the_instruction_that_made_an_uninitialised_object() {
    let class = flows();
    let code = code_of(&class, "make");
    let graph = BytecodeGraph::new(&code).unwrap();
    let moved = insert(&graph, &class.pool, Insertion::AtEntry(&probe(0))).unwrap();
    // A full frame at 13 + 4, with an int as its variable, and twice the object of the `new` at 4.
    let first_frame = [255, 0, 17, 0, 1, 1, 0, 2, 8, 0, 4, 8, 0, 4];
    assert_eq!(stack_map(&class, &moved)[2..16], first_frame);
}

#[test]
fn short_frames_are_written_in_their_extended_form() {
    // "Same" at 5; an int on the stack at 8; one more variable, a float, at 10; one fewer at 11.
    let frames = frames::read(&[0, 4, 5, 66, 1, 252, 0, 1, 2, 250, 0, 0]).unwrap();
    let offsets: Vec<usize> = frames.iter().map(|frame| frame.offset).collect();
    assert_eq!(offsets, [5, 8, 10, 11]);
    let extended = [0, 4, 251, 0, 5, 247, 0, 2, 1, 252, 0, 1, 2, 250, 0, 0];
    assert_eq!(frames::write(&frames, |offset| offset), extended);

    // A frame that adds a variable must not add it again where it is repeated.
    let repeated: Vec<_> = frames[2].repeated([20, 24].into_iter()).collect();
    assert_eq!(frames::write(&repeated, |offset| offset), [0, 2, 252, 0, 20, 2, 251, 0, 3]);
}

#[test]
fn code_that_would_pass_a_limit_of_the_format_is_refused() {
    let class = flows();
    let code = code_of(&class, "sign");
    let graph = BytecodeGraph::new(&code).unwrap();
    let fits_at_entry =
        |length| insert(&graph, &class.pool, Insertion::AtEntry(&vec![0; length])).is_some();
    // The method has 8 bytes, and may have 65,535.
    assert_eq!((fits_at_entry(65_527), fits_at_entry(65_528)), (true, false));

    // The branch jumps 5 bytes and the probe of edge 2, and may jump 32,767.
    let fits_under_branch = |length| {
        let probes = [probe(0), probe(1), vec![0; length]];
        insert(&graph, &class.pool, Insertion::OnEdges(&probes)).is_some()
    };
    assert_eq!((fits_under_branch(32_762), fits_under_branch(32_763)), (true, false));
}

#[test]
fn only_the_wanted_calls_are_redirected() {
    let mut class = flows();
    assert!(!class.redirect_calls(|_| None).unwrap());
    assert_eq!(class.to_bytes(), FLOWS);

    let descriptor = "(Ljava/lang/String;)I";
    let instead =
        |called: &Reference| (called.name == "parseInt").then_some(("Trap", "parse", descriptor));
    assert!(class.redirect_calls(instead).unwrap());
    let class = ClassFile::parse(&class.to_bytes()).unwrap();
    let code = code_of(&class, "parse");
    let (called, _) = code.instructions().unwrap()[1].constant().unwrap();
    let expected =
        Reference { owner: "Trap".into(), name: "parse".into(), descriptor: descriptor.into() };
    assert_eq!(class.pool.reference(called).unwrap(), expected);
}
