- id: scanner
  name: scanner
  description: Check Hugging Face tokenizers across transformers releases.
  language: python
  entry: scanner scan
  # The whole tree is scanned, so that names match those in a baseline and in the settings.
  args: ["."]
  pass_filenames: false
  files: |
    (?x)(^|/)(
      (tokenizer|tokenizer_config|special_tokens_map|added_tokens|vocab|chat_template)\.json
      | (generation_|processor_|preprocessor_)?config\.json
      | (vocab|merges)\.txt
      | [^/]+\.(jinja|model|spm)
      | scanner\.toml
    )$
