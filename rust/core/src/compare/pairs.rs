//! Whether a pair of texts gets the same special tokens and type ids.

use super::form::Form;
use super::relation::PairChange;
use crate::tokenizer::encoder::{Part, Slot};

pub(super) fn change(before: &Form, after: &Form) -> Option<PairChange> {
    let (ours, theirs) = (&before.framing.as_ref()?.pair, &after.framing.as_ref()?.pair);
    if ours == theirs || before.single_layout() != after.single_layout() {
        return None;
    }
    let only_type_ids = ours.iter().map(|slot| slot.part).eq(theirs.iter().map(|slot| slot.part));
    let layouts = [spell(before, ours, only_type_ids), spell(after, theirs, only_type_ids)];
    Some(PairChange { layouts, only_type_ids })
}

fn spell(form: &Form, slots: &[Slot], with_type_ids: bool) -> String {
    let spell = |slot: &Slot| {
        let name = match slot.part {
            Part::First => "A".to_owned(),
            Part::Second => "B".to_owned(),
            Part::Token(id) => form.token(id).text,
        };
        if with_type_ids { format!("{name}:{}", slot.type_id) } else { name }
    };
    slots.iter().map(spell).collect::<Vec<_>>().join(" ")
}
