package model

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestChatFindsTheNameOfTheLimit(t *testing.T) {
	refusals := 0
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); strings.Contains(string(body), `"max_tokens"`) {
			refusals++
			http.Error(w, `{"error": {"message": "'max_tokens' is not supported; use 'max_completion_tokens'"}}`, http.StatusBadRequest)
			return
		}
		_, _ = io.WriteString(w, `{"choices": [{"message": {"content": "hi"}, "finish_reason": "length"}], "usage": {"prompt_tokens": 3}}`)
	}))
	defer server.Close()
	chat := &Chat{Endpoint: Endpoint{URL: server.URL}, Model: "m"}
	for range 2 {
		if reply, err := chat.Complete(t.Context(), nil); err != nil || reply != (Reply{"hi", true, Usage{PromptTokens: 3}}) {
			t.Errorf("%+v, %v", reply, err)
		}
	}
	if refusals != 1 {
		t.Errorf("%d refusals", refusals)
	}
}

func TestNewChatNamesWhatIsWrong(t *testing.T) {
	for name, value := range map[string]string{URLVariable: "localhost:11434", ModelVariable: " ", TimeoutVariable: "soon"} {
		env := map[string]string{URLVariable: "http://localhost/v1", ModelVariable: "m"}
		env[name] = value
		if _, err := NewChat(func(name string) string { return env[name] }); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("%s=%q: %v", name, value, err)
		}
	}
}
