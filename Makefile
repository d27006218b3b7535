# Only Go and make are needed, except where a target says otherwise.

# RACE=1 adds the race detector, to the tests and to the binary that they start. It needs a C compiler.
RACE ?=
GOTEST = INTERLOCK_TEST_RACE=$(RACE) $(if $(RACE),CGO_ENABLED=1) go test -count=1 -vet=off -timeout 14m $(if $(RACE),-race)
TAGGED = ./internal/base/sqldb ./services/executor/internal/... ./test ./test/backends ./test/deploy
DEMO = bin/interlock -C .demo
PYTHON = examples/publishers/python
TYPESCRIPT = examples/publishers/typescript
PYTHON_SDK = test/backends/python

.PHONY: build demo test test-all test-race chaos publishers python-sdk dist lint lint-go lint-rest apidiff generate eval

build:
	CGO_ENABLED=0 go build -o bin/interlock ./cmd/interlock

# Archives for each platform and a .deb for each Linux, in dist/. VERSION, PLATFORMS and DIST override that. Needs dpkg-deb.
dist:
	deploy/dist.sh

# In a terminal it stays running, on free ports, with the console open in a browser.
demo: build
	rm -rf .demo
	bin/interlock init .demo >/dev/null
	cat .demo/tickets.jsonl .demo/more-tickets.jsonl >.demo/all.jsonl
	$(DEMO) run .demo/all.jsonl --tenant acme
	$(DEMO) audit verify
	@if [ -t 0 ] && [ -t 1 ]; then $(DEMO) up --listen 127.0.0.1:0 --open 2>.demo/data/up.log || { tail .demo/data/up.log; exit 1; }; \
	else echo "To see these tickets in the console: $(DEMO) up --open"; fi

# ./test takes longest, so it starts first.
test:
	$(GOTEST) ./test work

# Adds the tests that need more than Go, and fails if that is not installed. docs/development.md lists it.
test-all: test publishers python-sdk
	$(GOTEST) -tags postgres,publishers,pythonsdk,browser -run 'Postgres|Publishers|PythonSDK|Browser|Deploy' $(TAGGED)
	$(GOTEST) -tags postgres ./test/chaos

# The race detector on the tests with the most going on at once. `make test RACE=1` is all of them, and slow.
test-race: RACE = 1
test-race:
	$(GOTEST) ./internal/base/batch ./internal/runtime/halt ./internal/runtime/stage ./services/audit ./services/executor/internal/ledger
	$(GOTEST) -run 'UnderLoad|AcrossReplicas|TestReload|TestConsole$$|TestLearning_ASkillsLife|TestErasure' ./test

# Needs PostgreSQL. Without a SEED it takes any, and prints it. The logs stay in bin/_artifacts.
SEED ?= 0
TICKETS ?= 20000
chaos:
	mkdir -p bin
	$(GOTEST) -timeout 0 -v -tags postgres -run TestChaosKeepsTheGuarantees -artifacts -outputdir "$(CURDIR)/bin" ./test/chaos -seed $(SEED) -tickets $(TICKETS)

# Needs Python 3.11 and Node.js, and fetches the publishers' libraries.
publishers: $(PYTHON)/.venv/installed $(TYPESCRIPT)/dist/publish.js

# Needs Python 3.11, and fetches the official MCP SDK.
python-sdk: $(PYTHON_SDK)/.venv/installed

%/.venv/installed: %/requirements.txt
	python3 -m venv $(@D)
	$(@D)/bin/pip install --quiet -r $<
	touch $@

$(TYPESCRIPT)/dist/publish.js: $(TYPESCRIPT)/publish.ts $(TYPESCRIPT)/package-lock.json
	cd $(TYPESCRIPT) && npm ci --no-audit --no-fund && npm run --silent build

# Needs golangci-lint, buf, ruff and mypy.
lint: lint-go lint-rest

# This includes the type checker and go vet.
lint-go:
	golangci-lint run --build-tags postgres,publishers,pythonsdk,browser ./... ./test/...
	go vet -tags faults ./internal/base/fault

lint-rest: publishers python-sdk
	cd proto && buf lint && buf generate
	git diff --exit-code -- 'proto/*.pb.go'
	cd train && ruff check && ruff format --check && mypy
	cd $(PYTHON) && ruff check && ruff format --check && mypy
	cd $(PYTHON_SDK) && ruff check && ruff format --check && mypy
	cd $(TYPESCRIPT) && npm run --silent lint

# Needs the git history, and fetches apidiff.
apidiff:
	.ci/apidiff

generate:
	cd proto && buf generate

# DATA is a folder of public data sets, laid out as train/README.md says. Leaving sources out needs Python with numpy and scipy.
eval:
	@test -n "$(DATA)" || { echo "usage: make eval DATA=FOLDER" >&2; exit 2; }
	go run ./eval/screen -data "$(DATA)"
	go run ./eval/intents -data "$(DATA)"
	go run ./eval/retail -data "$(DATA)"
	@if python3 -c 'import scipy' 2>/dev/null; then python3 -m train.screen.holdout --data "$(DATA)"; \
	else echo "For the screen with one source left out: pip install -r train/screen/requirements.txt" >&2; fi
