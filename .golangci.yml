version: "2"
linters:
  default: standard
  enable: [bodyclose, errorlint, misspell, nilerr, rowserrcheck, sqlclosecheck, unconvert, unparam]
  exclusions:
    presets: [std-error-handling]
    rules:
      # Portuguese and Spanish words look like misspelt English.
      - linters: [misspell]
        path: internal/(dialogue|screen|language|slot|mailtext|intent|embedding|ticketfile|locale|knowledge)/|_test\.go
formatters:
  enable: [gofmt]
