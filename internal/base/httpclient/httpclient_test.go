package httpclient

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"
)

func TestAClientReturnsARedirectUnfollowed(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/elsewhere" {
			t.Error("the client followed the redirect")
			return
		}
		http.Redirect(w, r, "/elsewhere", http.StatusTemporaryRedirect)
	}))
	defer server.Close()
	response, err := New(nil, time.Minute).Get(server.URL)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusTemporaryRedirect {
		t.Errorf("got the status %d", response.StatusCode)
	}
}

func TestAnErrorLosesItsURL(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	defer server.Close()
	response, err := New(nil, time.Minute).Get(server.URL + "/secret-path")
	if err == nil {
		response.Body.Close()
		t.Fatal("a dropped connection gave no error")
	}
	if text := WithoutURL(err).Error(); strings.Contains(text, "secret-path") {
		t.Errorf("got %q", text)
	}
}
