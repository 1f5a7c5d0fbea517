//! A map that changes from revision to revision and keeps only the changes.

use std::borrow::Borrow;
use std::collections::{BTreeMap, BTreeSet};

use super::Position;

/// In order of position. `None` removes the key.
type Events<V> = Vec<(Position, Option<V>)>;

/// A map as it stands at each revision of a project. Only its changes are stored.
#[derive(Debug, Clone, PartialEq)]
pub struct Timeline<K, V> {
    events: BTreeMap<K, Events<V>>,
    keys_by_position: BTreeMap<Position, BTreeSet<K>>,
}

impl<K, V> Default for Timeline<K, V> {
    fn default() -> Self {
        Self { events: BTreeMap::new(), keys_by_position: BTreeMap::new() }
    }
}

fn latest<V>(events: &[(Position, Option<V>)], position: Position) -> Option<&V> {
    let known = events.partition_point(|(at, _)| *at <= position);
    events[..known].last()?.1.as_ref()
}

impl<K: Ord + Clone, V> Timeline<K, V> {
    /// Builds it from events in any order, far faster than setting each. Of two events for one key
    /// and position, the first holds.
    pub fn of(mut all: Vec<(Position, K, Option<V>)>) -> Self {
        all.sort_by_key(|(position, ..)| *position);
        let keys = |same: &[(Position, K, Option<V>)]| {
            (same[0].0, same.iter().map(|(_, key, _)| key.clone()).collect())
        };
        let keys_by_position = all.chunk_by(|a, b| a.0 == b.0).map(keys).collect();
        all.sort_by(|a, b| a.1.cmp(&b.1));
        let mut events: Vec<(K, Events<V>)> = Vec::with_capacity(all.len());
        for (position, key, value) in all {
            match events.last_mut().filter(|(last, _)| *last == key) {
                Some((_, known)) if known.last().is_some_and(|it| it.0 == position) => {}
                Some((_, known)) => known.push((position, value)),
                None => events.push((key, vec![(position, value)])),
            }
        }
        Self { events: events.into_iter().collect(), keys_by_position }
    }

    pub fn set(&mut self, position: Position, key: K, value: Option<V>) {
        self.keys_by_position.entry(position).or_default().insert(key.clone());
        let events = self.events.entry(key).or_default();
        match events.binary_search_by_key(&position, |(at, _)| *at) {
            Ok(index) => events[index].1 = value,
            Err(index) => events.insert(index, (position, value)),
        }
    }

    /// Like [`Self::set`], but records nothing where the value stays the same.
    pub fn update(&mut self, position: Position, key: K, value: Option<V>)
    where
        V: PartialEq,
    {
        if self.get(position, &key) != value.as_ref() {
            self.set(position, key, value);
        }
    }

    /// Adds what happens in `later` from its position `from` on. It starts `offset` revisions into this one.
    pub fn append(&mut self, later: &Self, from: Position, offset: usize)
    where
        V: Clone,
    {
        for position in later.positions().filter(|position| *position >= from) {
            for (key, value) in later.events_at(position) {
                self.set(position + offset, key.clone(), value.cloned());
            }
        }
    }

    /// Removes every key that `keep` rejects, from `position` on.
    pub fn retain(&mut self, position: Position, keep: impl Fn(&K) -> bool) {
        let present = self.at(position).map(|(key, _)| key);
        let gone: Vec<K> = present.filter(|key| !keep(key)).cloned().collect();
        for key in gone {
            self.set(position, key, None);
        }
    }

    pub fn first_event(&self, key: &K) -> Option<Position> {
        Some(self.events.get(key)?.first()?.0)
    }

    pub fn get<Q: Ord + ?Sized>(&self, position: Position, key: &Q) -> Option<&V>
    where
        K: Borrow<Q>,
    {
        latest(self.events.get(key)?, position)
    }

    /// The whole map at `position`, in key order.
    pub fn at(&self, position: Position) -> impl Iterator<Item = (&K, &V)> {
        let entries = self.events.iter();
        entries.filter_map(move |(key, events)| Some((key, latest(events, position)?)))
    }

    /// What was set or removed at exactly `position`.
    pub fn events_at(&self, position: Position) -> impl Iterator<Item = (&K, Option<&V>)> {
        let keys = self.keys_by_position.get(&position).into_iter().flatten();
        keys.map(move |key| (key, self.get(position, key)))
    }

    /// The keys whose value may differ between the two positions.
    pub fn touched(&self, baseline: Position, position: Position) -> BTreeSet<&K> {
        let since = self.keys_by_position.range(baseline + 1..);
        since.take_while(|(at, _)| **at <= position).flat_map(|(_, keys)| keys).collect()
    }

    /// The positions at which anything was set or removed.
    pub fn positions(&self) -> impl Iterator<Item = Position> {
        self.keys_by_position.keys().copied()
    }

    /// Every value that the key ever had, with the position at which it was set.
    pub fn history(&self, key: &K) -> impl Iterator<Item = (Position, &V)> {
        let events = self.events.get(key).into_iter().flatten();
        events.filter_map(|(at, value)| Some((*at, value.as_ref()?)))
    }

    pub fn values(&self) -> impl Iterator<Item = &V> {
        self.events.values().flatten().filter_map(|(_, value)| value.as_ref())
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut V> {
        self.events.values_mut().flatten().filter_map(|(_, value)| value.as_mut())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_holds_until_it_is_replaced_or_removed() {
        let mut timeline = Timeline::default();
        timeline.set(Position::new(1), "a", Some(10));
        timeline.update(Position::new(2), "a", Some(10));
        timeline.update(Position::new(3), "a", Some(30));
        timeline.retain(Position::new(5), |_| false);
        let values: Vec<_> =
            Position::range(0..6).map(|at| timeline.get(at, "a").copied()).collect();
        assert_eq!(values, [None, Some(10), Some(10), Some(30), Some(30), None]);
        assert!(timeline.touched(Position::new(1), Position::new(2)).is_empty());
        assert_eq!(timeline.touched(Position::new(1), Position::new(3)).len(), 1);
    }
}
