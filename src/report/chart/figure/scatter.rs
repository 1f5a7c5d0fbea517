//! Two shares against each other, with the diagonal.

use std::cmp::Ordering;

use super::axes::{GAP, ValueScale};
use super::painter::{
    Alignment, Area, FONT_SIZE, Painter, Point, QUIET, Room, TextFormat, WHITE, tint,
};
use super::patterns::{Look, MARKER_RADIUS};
use crate::report::chart::{Chart, Mark, Panel};

/// A square that filled a wide figure would not fit on a screen.
const MAX_SIDE: f64 = 480.0;
/// Keeps the markers at 0% and 100% clear of the labels and the edges.
const INSET: f64 = 8.0;
/// How far from its marker a count may stand. Beyond the first of these, a line leads to it.
const DISTANCES: [f64; 6] = [1.0, 8.0, 15.0, 24.0, 34.0, 46.0];
/// In degrees from the right. None is level, as a line before a number reads as a minus.
const DIRECTIONS: [f64; 12] =
    [45.0, 135.0, -45.0, 90.0, -90.0, -135.0, 65.0, 115.0, -65.0, -115.0, 20.0, 160.0];

/// A pile is one marker, which stands for all the marks that it would hide.
struct Pile<'c> {
    first: &'c Mark,
    centre: Point,
    /// Whether its marks lie above the diagonal, on it or below it.
    side: Ordering,
    count: usize,
}

impl Pile<'_> {
    /// It grows slowly with the count, so that a large pile does not cover its neighbours.
    fn radius(&self) -> f64 {
        (MARKER_RADIUS * (self.count as f64).powf(0.2)).min(INSET)
    }

    fn area(&self) -> Area {
        Area::around(self.centre, 2.2 * self.radius(), 2.2 * self.radius())
    }
}

/// Draws a panel, and returns where it ends.
pub fn draw(painter: &Painter, chart: &Chart, panel: &Panel, room: Room) -> f64 {
    let scale = ValueScale::of_small_shares();
    let (x_name, y_name) =
        (format!("{}{}", chart.x_label, chart.unit.suffix()), chart.value_axis());
    // The side depends on the lines that the upright name takes, which depend on the side.
    let side_for = |height: f64| {
        let beside = scale.plot_beside(&y_name, room, height);
        (beside.width() - INSET - scale.overhang()).min(MAX_SIDE)
    };
    let side = side_for(side_for(room.width() * 0.6));
    let beside = scale.plot_beside(&y_name, room.below(room.top + INSET / 2.0), side);
    let indent = ((beside.width() - INSET - scale.overhang() - side) / 2.0).max(0.0);
    let left = beside.left + indent + INSET;
    let plot = Area { left, right: left + side, ..beside };
    scale.draw_upright(painter, &y_name, room.left + indent, Area { left: left - INSET, ..plot });
    let with_inset = Area { bottom: plot.bottom + INSET, ..plot };
    scale.draw_lying_grid(painter, with_inset);
    painter.line((plot.left, plot.bottom), (plot.right, plot.top), QUIET);

    let mut piles: Vec<Pile<'_>> = Vec::new();
    for mark in &panel.marks {
        let Some(y) = mark.y else { continue };
        let (centre, side) =
            ((plot.x(scale.place(mark.x)), plot.y(scale.place(y))), y.total_cmp(&mark.x));
        let hides_it = |pile: &&mut Pile<'_>| {
            let distance = (pile.centre.0 - centre.0).hypot(pile.centre.1 - centre.1);
            pile.side == side && distance < MARKER_RADIUS
        };
        match piles.iter_mut().find(hides_it) {
            Some(pile) => pile.count += 1,
            None => piles.push(Pile { first: mark, centre, side, count: 1 }),
        }
    }
    // Small markers are drawn in front of large ones, and large ones have first choice of a place
    // for their count.
    piles.sort_by_key(|pile| std::cmp::Reverse(pile.count));
    let inside = Area { left: left - INSET, top: room.top, right: room.right, ..with_inset };
    draw_counts(painter, &piles, plot, inside);
    for pile in &piles {
        let pattern = match pile.side {
            Ordering::Equal => 0,
            Ordering::Less => 1,
            Ordering::Greater => 2,
        };
        let look =
            Look { colour: tint(pile.first.suite.as_deref(), 0.8), pattern, is_hollow: false };
        look.marker(painter, pile.centre, pile.radius());
    }
    scale.draw_lying(painter, &x_name, room, with_inset)
}

/// Writes the count of each pile of several marks at the nearest place where it touches no marker
/// and neither dark line, and is far enough from the other counts not to read as one number
/// with them. In a crowd that leaves no such place, only the marker's size tells.
fn draw_counts(painter: &Painter, piles: &[Pile<'_>], plot: Area, inside: Area) {
    let mut taken: Vec<Area> = piles.iter().map(Pile::area).collect();
    taken.push(Area { top: plot.bottom, ..plot });
    // The plot is square, so x + y is the same all along its diagonal.
    let diagonal = plot.left + plot.bottom;
    let is_on_diagonal =
        |area: &Area| (area.left + area.top..area.right + area.bottom).contains(&diagonal);
    let mut counts = Vec::new();
    for pile in piles.iter().filter(|pile| pile.count > 1) {
        let count = pile.count.to_string();
        let size = (TextFormat::VALUE.width(&count) + 2.0, FONT_SIZE);
        let is_free =
            |area: &Area| inside.contains(*area) && !taken.iter().any(|it| it.overlaps(*area));
        let Some(area) = places_around(pile, size).find(|it| is_free(it) && !is_on_diagonal(it))
        else {
            continue;
        };
        let middle = (area.x(0.5), area.y(0.5));
        // A line says whose the count is, wherever another marker is about as near.
        let distance_to = |pile: &Pile<'_>| {
            (pile.centre.0 - middle.0).hypot(pile.centre.1 - middle.1) - pile.radius()
        };
        let rivals = piles.iter().filter(|other| distance_to(other) < distance_to(pile) + GAP);
        if rivals.count() > 1 || distance_to(pile) > size.0.max(size.1) {
            painter.stroke(pile.centre, middle, 0.6, QUIET);
        }
        taken.push(Area::around(middle, size.0 + 2.0 * GAP, size.1 + 2.0));
        counts.push((count, area));
    }
    for (count, area) in counts {
        painter.fill((area.left, area.top + 0.5), (area.right, area.bottom - 0.5), WHITE);
        painter.text(&count, (area.x(0.5), area.y(0.5)), Alignment::Center, TextFormat::VALUE);
    }
}

/// The places for a count of that size around a pile, from the nearest on.
fn places_around(pile: &Pile<'_>, (width, height): Point) -> impl Iterator<Item = Area> {
    let ((x, y), half_side) = (pile.centre, pile.area().width() / 2.0);
    DISTANCES.into_iter().flat_map(move |distance| {
        DIRECTIONS.map(move |degrees| {
            let (sin, cos) = degrees.to_radians().sin_cos();
            // Stretching the circle to a square keeps the corners of the two areas apart.
            let (reach, stretch) = (half_side + distance, sin.abs().max(cos.abs()));
            let (dx, dy) = (cos * (reach + width / 2.0), sin * (reach + height / 2.0));
            Area::around((x + dx / stretch, y - dy / stretch), width, height)
        })
    })
}
