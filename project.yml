title: "Domain adaptation for LVEF extraction"
description: >-
  Replicates Kim, Garvin, Heavirland and Meystre, "Improving Heart Failure Information Extraction by Domain
  Adaptation", and packages the adapted model. See docs/replication.md. To set a variable:
  `python -m spacy project run all . --vars.pos true`.

vars:
  # assets/corpus, output/real (run join-real first), or a folder of your own notes.
  corpus: "assets/corpus"
  # Whether to add the paper's POS features, from en_core_web_sm.
  pos: false
  # The method that goes into the wheel. Prior is the paper's best.
  method: "prior"
  # How many seeds the learning curves and the ablation average over.
  seeds: 5
  report: "output/report"
  # Where join-real finds the texts: this address, or a local copy.
  real_texts: "https://raw.githubusercontent.com"

workflows:
  all: [convert, configure, train, evaluate, experiment, report, package]
  reproduce: [join-real, accuracy]

commands:
  - name: convert
    help: "Split the corpus into source and target, each in its labelling scheme"
    script:
      # A folder's checksum takes in its __pycache__, so that is filled before any is taken.
      - python -m compileall -q spacy_lvef
      - python -m spacy_lvef.study convert "${vars.corpus}" assets/real output/corpus
    deps:
      - "${vars.corpus}"
      - assets/real
      - spacy_lvef/text
      - spacy_lvef/model
      - spacy_lvef/clinical
      - spacy_lvef/io
      - spacy_lvef/labelled
      - spacy_lvef/study
    outputs: [output/corpus]

  - name: configure
    help: "Write each method's config, with or without POS features"
    script:
      - python -m spacy_lvef.study configure configs ${vars.pos} output/configs
    deps: [configs, spacy_lvef/components, spacy_lvef/study]
    outputs: [output/configs]

  - name: train
    help: "Train the echo-only model and the seven methods"
    # The dev set that `spacy train` needs is training notes here, so no test note chooses a model.
    script:
      - >-
        python -m spacy train output/configs/tgt_only.cfg -o output/models/echo
        --paths.train output/corpus/echo_train.jsonl --paths.dev output/corpus/echo_train.jsonl
      - >-
        python -m spacy train output/configs/src_only.cfg -o output/models/src_only
        --paths.source_train output/corpus/echo_train.jsonl --paths.dev output/corpus/notes_progress.jsonl
      - >-
        python -m spacy train output/configs/tgt_only.cfg -o output/models/tgt_only
        --paths.train output/corpus/notes_train.jsonl --paths.dev output/corpus/notes_progress.jsonl
      - >-
        python -m spacy train output/configs/union.cfg -o output/models/union
        --paths.train output/corpus/notes_train.jsonl --paths.dev output/corpus/notes_progress.jsonl
        --paths.source_train output/corpus/echo_train.jsonl
      - >-
        python -m spacy train output/configs/pred.cfg -o output/models/pred
        --paths.train output/corpus/notes_train.jsonl --paths.dev output/corpus/notes_progress.jsonl
        --paths.source_model output/models/src_only/model-last
      - >-
        python -m spacy train output/configs/linint.cfg -o output/models/linint
        --paths.train output/corpus/notes_train.jsonl --paths.dev output/corpus/notes_progress.jsonl
        --paths.source_model output/models/src_only/model-last
      - >-
        python -m spacy train output/configs/prior.cfg -o output/models/prior
        --paths.train output/corpus/notes_train.jsonl --paths.dev output/corpus/notes_progress.jsonl
        --paths.source_model output/models/src_only/model-last
      - >-
        python -m spacy train output/configs/augment.cfg -o output/models/augment
        --paths.train output/corpus/notes_train.jsonl --paths.dev output/corpus/notes_progress.jsonl
        --paths.source_train output/corpus/echo_train.jsonl
    deps:
      - output/corpus
      - output/configs
      - spacy_lvef/text
      - spacy_lvef/rules
      - spacy_lvef/learning
      - spacy_lvef/model
      - spacy_lvef/clinical
      - spacy_lvef/components
      - spacy_lvef/io
      - spacy_lvef/labelled
      - spacy_lvef/pretrained
    outputs: [output/models]

  - name: evaluate
    help: "Score the models and the ruler, with bootstrap intervals and t-tests"
    script:
      - python -m spacy_lvef.study evaluate output/corpus output/models output/scores.json
    deps: &scoring
      - output/corpus
      - output/models
      - spacy_lvef/text
      - spacy_lvef/rules
      - spacy_lvef/learning
      - spacy_lvef/model
      - spacy_lvef/clinical
      - spacy_lvef/components
      - spacy_lvef/io
      - spacy_lvef/labelled
      - spacy_lvef/adapting
      - spacy_lvef/study
    outputs: [output/scores.json]

  - name: experiment
    help: "Run the learning curves and the feature ablation"
    script:
      - python -m spacy_lvef.study experiment output/corpus output/models ${vars.seeds} output/experiments.json
    deps: *scoring
    outputs: [output/experiments.json]

  - name: report
    help: "Write the report in Markdown and JSON, with its plot"
    script:
      - python -m spacy_lvef.study report output/corpus output/scores.json output/experiments.json "${vars.report}"
    deps: [output/corpus, output/scores.json, output/experiments.json, spacy_lvef/study]
    outputs: ["${vars.report}"]

  - name: package
    help: "Train the chosen method without the real corpus's dev documents, and build the en_lvef wheel"
    script:
      - >-
        python -m spacy train output/configs/${vars.method}.cfg -o output/release
        --paths.train output/corpus/notes_release.jsonl --paths.dev output/corpus/notes_progress.jsonl
        --paths.source_train output/corpus/echo_train.jsonl
        --paths.source_model output/models/src_only/model-last
      - python -m spacy_lvef.study package output/release/model-last output/corpus output/dist
    deps: *scoring
    outputs: [output/release, output/dist]

  - name: join-real
    help: "Download or read the real corpus's texts, verify each, and join them to their labels"
    script:
      - python -m spacy_lvef.study join-real "${vars.real_texts}" assets/real output/real

  - name: accuracy
    help: "Score the shipped model, and rewrite the figures of docs/accuracy.md (run join-real first)"
    script:
      - python -m spacy_lvef.study.accuracy output/real

  - name: train-shipped
    help: "Rebuild the shipped weights from the real corpus (run join-real first) and assets/corpus"
    script:
      - python -m spacy_lvef.study.shipped output/real
    deps:
      - output/real
      - assets/corpus
      - spacy_lvef/text
      - spacy_lvef/rules
      - spacy_lvef/learning
      - spacy_lvef/model
      - spacy_lvef/clinical
      - spacy_lvef/labelled
      - spacy_lvef/adapting
      - spacy_lvef/study
