package embedding

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func serve(t *testing.T, handler http.HandlerFunc) *httptest.Server {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		handler(w, r)
	}))
	t.Cleanup(server.Close)
	return server
}

func TestRemoteBatchesAndOrders(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		var request struct {
			Model string
			Input []string
		}
		err := json.NewDecoder(r.Body).Decode(&request)
		if err != nil || r.URL.Path != "/v1/embeddings" || request.Model != "m" || len(request.Input) > remoteBatch ||
			r.Header.Get("Authorization") != "Bearer key" {
			t.Errorf("got %+v at %s: %v", request, r.URL.Path, err)
		}
		var data []string
		for i, text := range slices.Backward(request.Input) {
			if text == "" || len(text) > remoteTextBytes || strings.ContainsRune(text, utf8.RuneError) {
				t.Errorf("sent %q", text)
			}
			vector := "[0,2]"
			if text == "marked" {
				vector = "[2,0]"
			}
			data = append(data, fmt.Sprintf(`{"index":%d,"embedding":%s}`, i, vector))
		}
		fmt.Fprintf(w, `{"data":[%s]}`, strings.Join(data, ","))
	})
	texts := make([]string, remoteBatch+5)
	texts[0] = "x" + strings.Repeat("é", remoteTextBytes)
	texts[remoteBatch+1] = "marked"
	vectors, err := NewRemote(server.URL+"/v1", "m", "key").Embed(t.Context(), texts)
	if err != nil || len(vectors) != len(texts) {
		t.Fatalf("got %d vectors and %v", len(vectors), err)
	}
	for i, v := range vectors {
		if (texts[i] == "marked") != slices.Equal(v, []float32{1, 0}) {
			t.Errorf("text %d got %v", i, v)
		}
	}
}

func TestRemoteIgnoresTheEnvironmentsKey(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "meant-for-openai")
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if key := r.Header.Get("Authorization"); key != "" {
			t.Errorf("sent %q", key)
		}
		fmt.Fprint(w, `{"data":[{"index":0,"embedding":[1]}]}`)
	})
	if _, err := NewRemote(server.URL, "m", "").Embed(t.Context(), []string{"a"}); err != nil {
		t.Error(err)
	}
}

func TestRemoteRefuses(t *testing.T) {
	const first = `{"data":[{"index":0,"embedding":[1,0]}`
	tests := []struct {
		status     int
		body, want string
	}{
		{401, `{"error":{"message":"bad key"}}`, "401"},
		{200, `<html>`, `model "m"`},
		{200, `null`, `model "m"`},
		{200, first + `]}`, "1 vectors for 2 texts"},
		{200, first + `,{"index":0,"embedding":[1,0]}]}`, "repeated or out of range"},
		{200, first + `,{"index":2,"embedding":[1,0]}]}`, "repeated or out of range"},
		{200, first + `,{"index":1,"embedding":[0,0]}]}`, "zero"},
		{200, first + `,{"index":1,"embedding":[1e300,0]}]}`, "not finite"},
		{200, first + `,{"index":1,"embedding":[1]}]}`, "earlier ones had 2"},
	}
	for _, test := range tests {
		server := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(test.status)
			fmt.Fprint(w, test.body)
		})
		_, err := NewRemote(server.URL, "m", "").Embed(t.Context(), []string{"a", "b"})
		if err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: got %v, want %q", test.body, err, test.want)
		}
	}
}
