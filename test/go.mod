module github.com/interlock/interlock/test

go 1.26.0
