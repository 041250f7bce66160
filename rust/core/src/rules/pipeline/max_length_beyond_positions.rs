use crate::files::names;
use crate::formats::json::Value;
use crate::report::fix::{Edit, Fix};
use crate::rules::model::Model;
use crate::rules::{Context, Finding, Related, Report, Severity};

rule! {
    /// `model_max_length` is above the number of positions that the model has.
    ///
    /// ## What it does
    /// Compares it with `max_position_embeddings` or `n_positions` in config.json, less the two positions that RoBERTa
    /// and its relatives reserve. It is a warning for model types known to have a table of positions. For the others
    /// it is `info`, and is not reported when rope scaling extends the length.
    ///
    /// ## Why it is bad
    /// `truncation=True` cuts at `model_max_length`, so a long text still reaches the model too long. With a table of
    /// positions that raises. With rotary positions the model runs past the length that its config declares.
    ///
    /// ## Example
    /// config.json is a BERT's with `"max_position_embeddings": 512`:
    ///
    /// ```json
    /// { "model_max_length": 2048 }
    /// ```
    ///
    /// ## Fix safety
    /// Where the finding is a warning, the fix writes the model's limit. It is unsafe, as long texts are cut sooner.
    name: "max-length-beyond-positions",
    severity: Warning,
    fix: Unsafe,
    needs: [Intact(TOKENIZER_CONFIG), Intact(MODEL_CONFIG)],
}

const WITH_TABLE: [&str; 20] = [
    "albert",
    "bart",
    "bert",
    "big_bird",
    "biogpt",
    "blenderbot",
    "clip_text_model",
    "convbert",
    "distilbert",
    "electra",
    "gpt2",
    "gpt_bigcode",
    "gpt_neo",
    "layoutlm",
    "marian",
    "mbart",
    "mobilebert",
    "opt",
    "pegasus",
    "siglip_text_model",
];
/// These number their positions from 2.
const WITH_OFFSET_TABLE: [&str; 5] = ["camembert", "longformer", "mpnet", "roberta", "xlm-roberta"];

fn check(context: &Context, report: &mut Report) {
    let Some(config) = context.folder.tokenizer_config.read() else { return };
    let model = Model::of(context.folder);
    let Some(positions) = model.setting("max_position_embeddings").or_else(|| model.setting("n_positions")) else {
        return;
    };
    let length = config.get("model_max_length").and_then(Value::as_i64);
    let (Some(length), Some(count)) = (length, positions.value.as_i64().filter(|count| *count > 2)) else { return };

    let text = |key| model.setting(key).and_then(|setting| setting.value.as_str());
    let is_one_of = |types: &[&str]| {
        model.model_type().is_some_and(|name| types.contains(&name))
            && text("position_embedding_type").is_none_or(|kind| kind == "absolute")
    };
    let limit = if is_one_of(&WITH_OFFSET_TABLE) { count - 2 } else { count };
    if length <= limit {
        return;
    }
    let finding = |effect| {
        let message = format!(
            "`model_max_length` is {length}, but the model has {limit} positions, so a truncated text {effect}"
        );
        let positions = Related::at(positions.file, positions.pointer.clone(), "the model's positions");
        Finding::new(names::TOKENIZER_CONFIG, message).at("/model_max_length").related(positions)
    };
    let is_scaled = model.setting("rope_scaling").is_some()
        || model.setting("rope_parameters").is_some_and(|rope| rope.value.get("factor").is_some());
    if is_one_of(&WITH_TABLE) || is_one_of(&WITH_OFFSET_TABLE) {
        let fix = Fix::unsafe_([Edit::set(names::TOKENIZER_CONFIG, "/model_max_length", limit)]);
        report.add(finding("can still make it raise").help(format!("Set `model_max_length` to {limit}.")).fix(fix));
    } else if !is_scaled {
        let help = format!("Set `model_max_length` to {limit}, unless the model is meant to run past that length.");
        report.add(finding("can be longer than that").help(help).severity(Severity::Info));
    }
}
