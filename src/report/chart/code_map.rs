//! What a map of groups of tests shows, and how its columns are arranged for any width.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::text;

/// With fewer packages than this, naming them would say too little, and classes are named instead.
const MIN_PACKAGES: usize = 3;

/// A code map has a row for each group of tests, and a column for each class under test. It has too
/// many squares for each to be a mark, so the chart's marks are only the sizes of the groups, in the
/// order of these rows.
pub struct CodeMap {
    pub rows: Vec<MapRow>,
    pub classes: Vec<MapClass>,
    /// What the project's language calls a class.
    pub noun: &'static str,
    /// The bands that there would be with room for all, in their order.
    by_class: Vec<Band>,
    by_package: Vec<Band>,
}

/// A row of the map is one group of tests.
pub struct MapRow {
    pub name: String,
    pub tests: usize,
    /// The index of each class that it uses, with the number of its tests that do. The class that sets it
    /// apart most is first. `None` if that is not recorded.
    pub uses: Option<Vec<(u32, u32)>>,
}

/// A class of the map has a short name, and belongs to a package or a folder.
pub struct MapClass {
    pub name: String,
    pub package: String,
}

/// A band is a run of columns under one name: a class, a package, or all that has no room for a name.
#[derive(Clone)]
pub struct Band {
    pub name: String,
    /// The indexes of its classes, from left to right.
    pub classes: Vec<usize>,
    /// The tests that use each of its classes, summed.
    uses: usize,
}

/// A shade says how many of a group's tests use a class.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Shade {
    Few,
    Most,
    All,
}

impl Shade {
    /// The shades in the order of a key, each with its meaning.
    pub const KEY: [(Self, &str); 3] =
        [(Self::All, "all"), (Self::Most, "half or more"), (Self::Few, "fewer")];
}

impl MapRow {
    /// The index and the shade of each class that it uses.
    pub fn shades(&self) -> impl Iterator<Item = (usize, Shade)> {
        self.uses.iter().flatten().map(|&(class, tests)| {
            let shade = if tests as usize == self.tests {
                Shade::All
            } else if 2 * tests as usize >= self.tests {
                Shade::Most
            } else {
                Shade::Few
            };
            (class as usize, shade)
        })
    }
}

impl CodeMap {
    /// Orders the columns by the rows, so that the blocks run from the top left to the bottom right. The
    /// home of a class is the row in which most tests use it. A package goes where the middle one of its
    /// classes has its home.
    pub fn new(rows: Vec<MapRow>, classes: Vec<MapClass>, noun: &'static str) -> Self {
        let (mut homes, mut most, mut uses) =
            (vec![0; classes.len()], vec![0; classes.len()], vec![0; classes.len()]);
        for (index, row) in rows.iter().enumerate() {
            for &(class, tests) in row.uses.iter().flatten() {
                let class = class as usize;
                uses[class] += tests as usize;
                if tests > most[class] {
                    (homes[class], most[class]) = (index, tests);
                }
            }
        }
        let mut order: Vec<usize> = (0..classes.len()).collect();
        order.sort_by_key(|class| (homes[*class], Reverse(uses[*class])));

        let mut by_class = Vec::new();
        let mut packages: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
        for class in order {
            let MapClass { name, package } = &classes[class];
            by_class.push(Band { name: name.clone(), classes: vec![class], uses: uses[class] });
            packages.entry(package).or_default().push(class);
        }
        let mut by_package = Vec::new();
        for (package, own) in &packages {
            let name = short_package_name(package, packages.keys().copied());
            let uses = own.iter().map(|class| uses[*class]).sum();
            by_package.push(Band { name, classes: own.clone(), uses });
        }
        by_package.sort_by_key(|band| homes[band.classes[(band.classes.len() - 1) / 2]]);
        Self { rows, classes, noun, by_class, by_package }
    }

    /// The columns in at most so many bands: one for each class if they fit, and else one for each
    /// package. If those are still too many, the least used share the last band.
    pub fn bands(&self, at_most: usize) -> Vec<Band> {
        let all = if self.names_packages(at_most) { &self.by_package } else { &self.by_class };
        if all.len() <= at_most {
            return all.clone();
        }
        let mut by_use: Vec<usize> = (0..all.len()).collect();
        by_use.sort_by_key(|band| Reverse(all[*band].uses));
        let (named, rest) = by_use.split_at_mut(at_most.saturating_sub(1));
        named.sort_unstable();
        rest.sort_unstable();
        let mut bands: Vec<Band> = named.iter().map(|band| all[*band].clone()).collect();
        bands.push(Band {
            name: format!("{} more", rest.len()),
            classes: rest.iter().flat_map(|band| &all[*band].classes).copied().collect(),
            uses: rest.iter().map(|band| all[*band].uses).sum(),
        });
        bands
    }

    /// Whether so many bands would be packages, and not classes.
    pub fn names_packages(&self, bands: usize) -> bool {
        self.by_class.len() > bands && self.by_package.len() >= MIN_PACKAGES
    }

    /// Says what the columns are, if there are so many bands: "98 classes, by package".
    pub fn describe_columns(&self, bands: usize) -> String {
        let classes = text::count(self.classes.len(), self.noun);
        let package = if self.noun == "class" { "package" } else { "folder" };
        if self.names_packages(bands) { format!("{classes}, by {package}") } else { classes }
    }

    /// The words before the shades in a key.
    pub fn key_heading(&self) -> String {
        format!("Tests of the group that use the {}:", self.noun)
    }

    /// The names of the classes that all tests of the row use, the most telling first.
    pub fn shared_classes(&self, row: &MapRow) -> Vec<&str> {
        let shared = row.shades().filter(|(_, shade)| *shade == Shade::All);
        shared.map(|(class, _)| &*self.classes[class].name).collect()
    }
}

/// The shortest end of a package's name that no other package has: `impl` for `shop.impl`, but
/// `cart.impl` beside `stock.impl`.
fn short_package_name<'p>(package: &str, all: impl Iterator<Item = &'p str> + Clone) -> String {
    if package.is_empty() {
        return "(top)".into();
    }
    for (separator, _) in package.rmatch_indices(['.', '/']) {
        let end = &package[separator..];
        if all
            .clone()
            .all(|other| other == package || !(other.ends_with(end) || other == &end[1..]))
        {
            return end[1..].into();
        }
    }
    package.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn map() -> CodeMap {
        let class =
            |(package, name): (&str, &str)| MapClass { name: name.into(), package: package.into() };
        let classes = [
            ("a.cart.impl", "Line"),
            ("a.stock.impl", "Bin"),
            ("a.web", "Form"),
            ("a.web", "Page"),
        ];
        let row = |tests, uses: &[(u32, u32)]| MapRow {
            name: String::new(),
            tests,
            uses: Some(uses.into()),
        };
        let rows = vec![row(8, &[(3, 8), (2, 4), (0, 1)]), row(3, &[(1, 3)]), row(2, &[(0, 2)])];
        CodeMap::new(rows, classes.map(class).into(), "class")
    }

    #[test]
    fn columns_follow_the_rows_and_lose_their_names_as_room_shrinks() {
        let named = |at_most| {
            let bands = map().bands(at_most).into_iter();
            bands.map(|band| format!("{} {:?}", band.name, band.classes)).collect::<Vec<_>>()
        };
        assert_eq!(named(4), ["Page [3]", "Form [2]", "Bin [1]", "Line [0]"]);
        assert_eq!(named(3), ["web [3, 2]", "stock.impl [1]", "cart.impl [0]"]);
        assert_eq!(named(2), ["web [3, 2]", "2 more [1, 0]"]);
    }

    #[test]
    fn only_a_class_that_every_test_uses_has_the_full_shade() {
        let shades: Vec<_> = map().rows[0].shades().collect();
        assert_eq!(shades, [(3, Shade::All), (2, Shade::Most), (0, Shade::Few)]);
    }
}
