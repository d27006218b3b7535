version: "2"
linters:
  default: standard
  enable: [bodyclose, errorlint, misspell, nilerr, rowserrcheck, sqlclosecheck, unconvert, unparam]
  exclusions:
    presets: [std-error-handling]
    rules:
      # Portuguese and Spanish words look like misspelt English.
      - linters: [misspell]
        path: internal/(understand|ticket/mailtext|ops/ticketfile|base/locale|connect/knowledge)/|_test\.go
formatters:
  enable: [gofmt]
