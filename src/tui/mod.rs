pub struct Start { pub origin:String, pub project:Option<String>, pub suite:Option<String>, pub technique: crate::select::Technique, pub ignored: crate::select::Ignored, pub mouse:bool, pub ascii:bool, pub colour:bool }
pub fn run(_: &crate::study::Study, _: Start) -> anyhow::Result<()> { Ok(()) }
