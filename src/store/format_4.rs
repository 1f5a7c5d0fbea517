//! How format version 4 differs from the current one: it has no checksums, and lacks some tables
//! and columns.
//!
//! Such a study is read as it is, through [`source_of`], and [`migrate`]d when it is written to.

use std::sync::LazyLock;

use anyhow::{Result, ensure};
use rusqlite::Connection;

use super::schema::{self, Schema};
use crate::study::{
    Granularity, Language, Project, ProjectKind, Provenance, SettingsHashes, ShardLabel,
    SuiteOrigin, provenance_key,
};

pub const VERSION: i32 = 4;

pub static SCHEMA: LazyLock<Schema> =
    LazyLock::new(|| Schema::declared_by(include_str!("format_4.sql")));

/// Each table that has gained columns since, with the SQL that works them out from an old row.
/// Where SQL cannot, it gives a stand-in, which [`complete`] replaces.
const ADDED_COLUMNS: &[(&str, &str)] = &[
    // The only project that was made for teaching is the demo, which is known by its first commit.
    (
        "project",
        "EXISTS (SELECT 1 FROM revision WHERE project_id = project.id AND position = 1
                 AND revision.name = '29430bb4331a813a8efed43aae583a3646fa1a7b') AS is_for_teaching,
         'commits' AS kind, json_object('name', '', 'units', 'classes', 'tests', 'containers') AS language,
         NULL AS settings, NULL AS shard, NULL AS variants_digest",
    ),
    ("changed_file", "rowid AS id"),
    // A suite has rows of selections, known or not, at exactly the revisions where it is recorded.
    (
        "suite",
        "(SELECT count(DISTINCT revision_id) FROM selection WHERE suite_id = suite.id) AS recorded,
         provenance ->> 'imported_from' AS imported_from,
         CASE ifnull(provenance ->> 'dependencies', 'all')
             WHEN 'all' THEN 'control-flow' WHEN 'method' THEN 'methods' WHEN 'file' THEN 'files'
         END AS granularity,
         provenance ->> 'derives' AS techniques, '{}' AS generation, provenance AS notes",
    ),
];

/// What to select from, to get the rows of a table that format 4 has with the current columns.
pub fn source_of(table: &str) -> String {
    match ADDED_COLUMNS.iter().find(|(name, _)| *name == table) {
        Some((_, columns)) => format!("(SELECT *, {columns} FROM main.{table} NOT INDEXED)"),
        None => format!("main.{table} NOT INDEXED"),
    }
}

/// Works out what format 4 left to be inferred, or kept among the notes of a suite.
pub fn complete(project: &mut Project) {
    project.language = project.guess_language();
    if project.suites.iter().any(|suite| !suite.tests_by_release.is_empty()) {
        project.kind = ProjectKind::Releases;
    } else if project.suites.iter().any(|suite| suite.origin == SuiteOrigin::Pool) {
        project.kind = ProjectKind::Variants;
    }
    for suite in &mut project.suites {
        let mut notes = std::mem::take(&mut suite.notes);
        for key in
            [provenance_key::IMPORTED_FROM, provenance_key::TECHNIQUES, provenance_key::GRANULARITY]
        {
            notes.remove(key);
        }
        if suite.origin.is_of_project() {
            project.settings = take_settings(&mut notes);
            project.shard = take_shard(&mut notes);
            project.variants_digest = notes.remove(provenance_key::VARIANTS_DIGEST);
        }
        suite.describe(notes);
        if project.language == Language::PYTHON {
            suite.granularity = suite.granularity.min(Some(Granularity::Methods));
        }
    }
}

fn take_settings(notes: &mut Provenance) -> Option<SettingsHashes> {
    let text = notes.remove(provenance_key::SETTINGS)?;
    let pairs = text.split(' ').filter_map(|part| part.split_once(':'));
    let hashes = pairs.map(|(key, hash)| (key.into(), hash.into())).collect();
    Some(SettingsHashes { hashes, covers_secrets: false })
}

fn take_shard(notes: &mut Provenance) -> Option<ShardLabel> {
    Some(ShardLabel {
        shard: notes.remove(provenance_key::SHARD)?.parse().ok()?,
        end: notes.remove(provenance_key::SHARD_END)?,
        window: notes.remove(provenance_key::SHARD_WINDOW)?,
    })
}

/// Gives the study the current tables and views, but neither their checksums nor the new version.
/// It must run in a transaction, with foreign keys off.
///
/// Rows keep their ids, so the user's own tables and views go on working. A table that gains columns
/// is copied aside, created anew and filled again.
pub fn migrate(connection: &Connection) -> Result<()> {
    let mut additions = Schema::of(connection)?;
    additions.objects.retain(|object| !SCHEMA.contains(object));
    for object in &additions.objects {
        ensure!(
            schema::CURRENT.find(&object.name).is_none(),
            "rtscope needs the name of your {} {}; give that another name",
            object.kind,
            object.name
        );
    }

    for (table, _) in ADDED_COLUMNS {
        let source = source_of(table);
        connection
            .execute(&format!("CREATE TEMP TABLE old_{table} AS SELECT * FROM {source}"), [])?;
    }
    let present = Schema::of(connection)?;
    for object in &SCHEMA.objects {
        if present.contains(object) && !schema::CURRENT.contains(object) {
            connection
                .execute(&format!("DROP {} IF EXISTS main.{}", object.kind, object.name), [])?;
        }
    }
    schema::CURRENT.create_missing(connection)?;
    for (table, _) in ADDED_COLUMNS {
        let columns = schema::stored_columns(connection, table)?.join(", ");
        connection.execute_batch(&format!(
            "INSERT INTO main.{table} SELECT {columns} FROM temp.old_{table};
             DROP TABLE temp.old_{table};"
        ))?;
    }
    // The user's indexes on the dropped tables went with them.
    additions.create_missing(connection)
}
