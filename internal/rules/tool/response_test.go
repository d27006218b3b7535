package tool_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/interlock/interlock/internal/rules/tool"
	"github.com/interlock/interlock/internal/ticket/outcome"
)

// jsonBody returns nil for what isn't JSON, as a back end does.
func jsonBody(text string) (body any) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	_ = decoder.Decode(&body)
	return body
}

func TestRows(t *testing.T) {
	const one, many = "one: { id: string }", "many: { id: string }"
	for _, c := range []struct{ returns, result, body, want string }{
		{one, "", `{"id": 9007199254740993, "card": "4242"}`, "[map[id:9007199254740993]]"},
		{one, "rows: a.1, fields: { id: b.c }", `{"a": [{}, {"id": "no", "b": {"c": "x"}}]}`, "[map[id:x]]"},
		{one, "rows: data", `{"data": []}`, "[]"},
		{one, "rows: data", `{"data": null}`, "[]"},
		{one, "", `[{"id": "x"}, {"id": "y"}]`, "several rows"},
		{one, "", `<html>`, "not the JSON"},
		{one, "", `"ok"`, "not a JSON object"},
		{one, "", `{"id": {"value": "x"}}`, "give a path into it"},
		{one, "", `{}`, "not declared optional"},
		{many, "rows: data", `{"error": "try later"}`, "not the JSON"},
		{
			many, "owner: by.id",
			`[{"id": "a", "by": {"id": 7}}, {"id": "b", "by": {"id": "7"}}, {"id": "c", "by": {"id": 70}}, {"id": "d", "by": {"id": null}}, {"id": "e", "by": null}]`,
			"[map[id:a] map[id:b]]",
		},
		{many, "owner: by.id", `[{"id": "a", "by": {"id": [7]}}]`, "has no owner"},
		{many, "owner: by.id", `[{"error": "try later"}]`, "has no owner"},
		{one, "rows: data", `{"error": "try later"}`, "not the JSON"},
		{"one: { total: money, total_minor: int }", "", `{"total": "JPY 5", "total_minor": 5}`, "[map[total:JPY 5 total_minor:5]]"},
		{many, "rows: data, more: next", `{"data": [], "next": true}`, "more than one page"},
		{many, "rows: data, more: next", `{"data": [], "next": {"cursor": 2}}`, "more than one page"},
		{many, "rows: data, more: next", `{"data": [], "next": false}`, "[]"},
		{many, "rows: data, more: next", `{"data": [], "next": ""}`, "[]"},
		{"one: { ids: list of int }", "", `{"ids": [1, 9007199254740993]}`, "[map[ids:[1 9007199254740993]]]"},
		{"one: { ids: list of string }", "", `{"ids": {"a": "b"}}`, "not a JSON array"},
		{"one: { ids: list of string }", "", `{"ids": [{"a": "b"}]}`, "neither text nor a number"},
		{"one: { total: money }", "fields: { total_minor: total }", `{"total": 500, "currency": "jpy"}`, "[map[total:JPY 500]]"},
		{"one: { total: money }", "fields: { total_minor: paid }", `{"total": 500, "paid": null, "currency": "usd"}`, "not declared optional"},
		{"one: { total: money }", "", `{"total": 49.90, "currency": "usd"}`, "[map[total:USD 49.90]]"},
		{"one: { total: money }", "", `{"total": 49.901, "currency": "usd"}`, "not an exact amount"},
	} {
		declaration := fmt.Sprintf("name: list\nrisk: low\nscope: customer\nreturns: { %s }\nhttp: { path: \"/:customer\" }\nresult: { %s }\n---\nname: tag", c.returns, c.result)
		rows, err := remoteCall(t, "list", nil, "name: tag", declaration).Rows(tool.Response{Status: 200, Body: jsonBody(c.body)})
		if stop, failed := outcome.AsStop(err); failed && !strings.Contains(stop.Cause, c.want) || !failed && fmt.Sprint(rows) != c.want {
			t.Errorf("%s from %s: got %v, %v, want %s", c.result, c.body, rows, err, c.want)
		}
	}
}

func TestARoundedNumberIsNeverTakenForAMissingOne(t *testing.T) {
	for _, c := range []struct{ field, result, want string }{
		{"n: optional int", "", "too large to arrive exactly"},
		{"id: string", "owner: n", "has no owner"},
		{"id: string", "more: n", "more than one page"},
		{"total: optional money", "fields: { total_minor: n }", "not a whole number"},
	} {
		declaration := fmt.Sprintf("name: get\nrisk: low\nscope: customer\nreturns: { one: { %s } }\nhttp: { path: \"/:customer\" }\nresult: { %s }\n---\nname: tag", c.field, c.result)
		response := tool.Response{Body: map[string]any{"id": "a", "n": tool.Rounded{}, "currency": "usd"}}
		if rows, err := remoteCall(t, "get", nil, "name: tag", declaration).Rows(response); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: got %v, %v", c, rows, err)
		}
	}
}

func TestMeaning(t *testing.T) {
	declared := tool.Responses{
		Done:    []tool.Pattern{{"status": "succeeded"}, {"http": 204}},
		Pending: []tool.Pattern{{"http": 200, "status": []any{"pending", "requires_action"}}},
		Failed:  []tool.Pattern{{"error.code": 17}, {"http": 402}, {"is_error": true, "why": "disputed"}},
	}
	for _, c := range []struct {
		status  int
		isError bool
		body    string
		want    tool.Meaning
	}{
		{200, false, `{"status": "succeeded"}`, tool.Done},
		{204, false, ``, tool.Done},
		{0, false, `{"status": "succeeded"}`, tool.Done},
		{200, false, `{"status": "requires_action"}`, tool.Pending},
		{200, false, `{"error": {"code": 17}}`, tool.Failed},
		{402, false, `<html>`, tool.Failed},
		{0, true, `{"why": "disputed"}`, tool.Failed},

		{200, false, `<html>`, tool.Unknown},
		{201, false, `{"status": "pending"}`, tool.Unknown},
		{200, false, `{"status": ["succeeded"]}`, tool.Unknown},
		{200, false, `{"status": "succeeded", "error": {"code": 17}}`, tool.Unknown},
		{200, false, `{"http": 204}`, tool.Unknown},
		{302, false, `{"status": "succeeded"}`, tool.Unknown},
		{500, false, `{"error": {"code": 17}}`, tool.Unknown},
		{0, true, `{"status": "succeeded"}`, tool.Unknown},
		{0, true, `{}`, tool.Unknown},
	} {
		if got := declared.Meaning(tool.Response{Status: c.status, IsError: c.isError, Body: jsonBody(c.body)}); got != c.want {
			t.Errorf("%+v: got %d", c, got)
		}
	}
}
