package across

import (
	"context"
	"encoding/json"

	"github.com/sextant-nav/sextant/internal/tool"
)

// shown is one member's answer, under its name.
type shown struct {
	fields map[string]any
	text   string
	exit   int
}

func (s *shown) Text() string { return s.text }

func (s *shown) MarshalJSON() ([]byte, error) { return json.Marshal(s.fields) }

func (s *shown) Passed() bool { return s.exit == tool.ExitAnswered }

// show passes the request on to the member that has the symbol.
func (s *session) show(ctx context.Context) (tool.Result, error) {
	text, members := s.addressed(s.Args.String("symbol"))
	if len(members) > 1 {
		subject, err := s.lookUp(ctx, text)
		if err != nil {
			return nil, err
		}
		if subject.Repo == "" {
			return nil, tool.Usagef("%s is a dependency's symbol, whose source no repository has", subject.ID)
		}
		text, members = string(subject.ID), []*member{s.named(subject.Repo)}
	}
	m := members[0]
	request := s.passedOn(tool.Args{"symbol": text, "cursor": s.Args["cursor"], "require-complete": s.Args["require-complete"]})
	request.JSON = s.JSON
	response := s.send(ctx, m, request)
	if response.Error != nil {
		return nil, response.Error
	}
	result := &shown{text: "[" + m.Name + "] " + response.Output, exit: response.Exit}
	if s.JSON {
		if err := json.Unmarshal([]byte(response.Output), &result.fields); err != nil {
			return nil, err
		}
		if result.fields["repo"] = m.Name; m.Commit != "" {
			result.fields["commits"] = map[string]string{m.Name: m.Commit}
		}
	}
	return result, nil
}
