package helpdesk

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/interlock/interlock/internal/base/limit"
)

func TestPostKnowsWhatSurelyDidNotArrive(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	for _, closed := range []bool{false, true} {
		if closed {
			server.Close()
		}
		_, err := Post(t.Context(), server.URL+"/?key=hunter2", http.Header{}, []byte("{}"))
		if failure, ok := errors.AsType[*Failure](err); !ok || failure.NotApplied() != closed || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("with the server closed %t: got %#v, %v", closed, err, err)
		}
	}
}

func TestPostReadsOnlyTheStartOfAnEndlessAnswer(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		for err := error(nil); err == nil; {
			_, err = w.Write(make([]byte, 1<<16))
		}
	}))
	defer server.Close()
	if answer, err := Post(t.Context(), server.URL, http.Header{}, []byte("{}")); err != nil || len(answer) != limit.DeliveryReplyBytes {
		t.Errorf("got %d bytes and %v", len(answer), err)
	}
}
