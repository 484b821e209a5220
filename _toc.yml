format: jb-book
root: book/index
parts:
  - caption: Before you start
    chapters:
      - file: book/preface
      - file: book/notation
  - caption: "Part I: Barron functions"
    numbered: 1
    chapters:
      - glob: book/0*
      - glob: book/10-*
  - caption: "Part II: Classifiers"
    numbered: 1
    chapters:
      - glob: book/1[1-7]-*
  - caption: "Part III: Your own problem"
    numbered: 1
    chapters:
      - glob: book/1[89]-*
  - caption: Reference
    chapters:
      - file: book/results
      - file: book/errata
      - file: book/glossary
      - file: book/api
      - file: book/references
