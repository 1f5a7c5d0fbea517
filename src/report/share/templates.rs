//! Fills in the templates of `assets/share`, and says what the browser may do with the result.

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior, Value, context, escape_formatter};
use serde::Serialize;
use sha2::{Digest, Sha256};

use crate::text::printable;

const TEMPLATES: [(&str, &str); 4] = [
    ("page.html", include_str!("../../../assets/share/page.html")),
    ("question.html", include_str!("../../../assets/share/question.html")),
    ("evidence.html", include_str!("../../../assets/share/evidence.html")),
    ("method.html", include_str!("../../../assets/share/method.html")),
];
const STYLE: &str = concat!(
    include_str!("../../../assets/share/style/page.css"),
    include_str!("../../../assets/share/style/media.css"),
    include_str!("../../../assets/share/style/commits.css"),
);
/// Each module comes after those that it imports. The page has them as one, without the imports.
const MODULES: &str = concat!(
    include_str!("../../../assets/share/script/elements.js"),
    include_str!("../../../assets/share/script/data.js"),
    include_str!("../../../assets/share/script/list.js"),
    include_str!("../../../assets/share/script/commit.js"),
    include_str!("../../../assets/share/script/main.js"),
);

/// These are the page's templates. They escape every value, unless they mark it as `safe`.
pub struct Templates(Environment<'static>);

impl Templates {
    pub fn new() -> Result<Self> {
        let mut environment = Environment::new();
        let syntax = SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build()?;
        environment.set_syntax(syntax);
        environment.set_undefined_behavior(UndefinedBehavior::Strict);
        // Escaping leaves control characters alone, and those that reorder a line.
        environment.set_formatter(|out, state, value| match value.as_str() {
            Some(text) if !value.is_safe() => {
                escape_formatter(out, state, &Value::from(printable(text).into_owned()))
            }
            _ => escape_formatter(out, state, value),
        });
        for (name, source) in TEMPLATES {
            environment.add_template(name, source)?;
        }
        Ok(Self(environment))
    }

    pub fn render(&self, name: &str, values: &impl Serialize) -> Result<String> {
        Ok(self.0.get_template(name)?.render(Value::from(Serde(values)))?)
    }

    /// The whole page. Its policy lets the browser load nothing, and apply only our own style sheet
    /// and script, which it knows by their hashes.
    pub fn page(&self, parts: &impl Serialize) -> Result<String> {
        // A browser turns line ends into `\n` before it hashes, and git may have checked out others.
        let style = STYLE.replace("\r\n", "\n");
        let statements = MODULES.lines().filter(|line| !line.starts_with("import "));
        let script = statements.collect::<Vec<_>>().join("\n");
        let hash = |source: &str| BASE64_STANDARD.encode(Sha256::digest(source));
        let policy = format!(
            "default-src 'none'; style-src 'sha256-{}'; script-src 'sha256-{}'; base-uri 'none'; \
             form-action 'none'",
            hash(&style),
            hash(&script)
        );
        let values = context! { policy, style, script, ..Value::from(Serde(parts)) };
        Ok(self.0.get_template("page.html")?.render(values)?)
    }
}
