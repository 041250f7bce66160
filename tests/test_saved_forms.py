"""Files as people save them give the findings of the clean file."""

import json

import pytest

import scanner
from support import GENERIC, TC, TJ
from support.damage import GUESSABLE, RECOVERABLE

FAULTY = GENERIC.cfg(pad_token="", model_max_length=1e30, split_special_tokens=True, eos_token="<｜end｜>")
VALID_FORMS = {
    "CRLF": lambda value: json.dumps(value, indent=2).replace("\n", "\r\n"),
    "tabs": lambda value: json.dumps(value, indent="\t", ensure_ascii=False),
    "minified": lambda value: json.dumps(value, separators=(",", ":"), ensure_ascii=False),
    "reordered": lambda value: json.dumps(dict(reversed(value.items()))),
    "escaped": lambda value: json.dumps(value).replace("/", r"\/").replace("_", r"\u005f"),
}


def findings(repo, folder):
    rows = scanner.scan(repo.write(folder)).rows("findings")
    return {(row["rule"], row["pointer"], row["message"], row["fingerprint"], row["line"] is None) for row in rows}


@pytest.mark.parametrize("form", VALID_FORMS)
def test_a_valid_form_changes_no_finding(form, tmp_path):
    saved = FAULTY
    for file in (TC, TJ):
        saved = saved.put(file, VALID_FORMS[form](FAULTY.files[file]))
    expected = findings(FAULTY, tmp_path)
    assert len(expected) >= 3
    assert findings(saved, tmp_path) == expected


@pytest.mark.parametrize("damage", ["byte order mark", "UTF-16", "printed by Python", "table bars", "curly quotes"])
def test_the_other_rules_run_on_recovered_content(damage, tmp_path):
    saved = FAULTY.put(TC, (RECOVERABLE | GUESSABLE)[damage](json.dumps(FAULTY.files[TC], indent=2)))
    pointers = {pointer for _, pointer, _, _, is_unplaced in findings(saved, tmp_path) if not is_unplaced}
    assert pointers >= {"/pad_token", "/model_max_length", "/split_special_tokens"}


@pytest.mark.parametrize(
    ("encoding", "cause"), [("latin-1", "is not UTF-8 (byte 0xe9"), ("utf-16-le", "is not UTF-8 text (a zero byte")]
)
def test_a_template_in_another_encoding_is_named_and_never_copied(encoding, cause, tmp_path):
    text = "{{ messages[0].content }}" + (" café" if encoding == "latin-1" else "")
    GENERIC.put("chat_template.jinja", text.encode(encoding)).write(tmp_path)
    rows = scanner.scan(tmp_path, transformers=["4.44.2", "5.27.1"]).rows("findings")
    assert any(cause in row["message"] for row in rows if row["rule"] == "damaged-file")
    assert [row["rule"] for row in rows if row["fix"]] == []
