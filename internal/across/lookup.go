package across

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/query"
	"github.com/sextant-nav/sextant/internal/tool"
)

// The most candidates in an error, and the most repositories that are asked for near names.
const mostCandidates, mostSuggesting = 40, 8

// inquire puts to each member the inquiries that are listed for it. The findings are
// in the same order, and nil for a member that failed.
func (s *session) inquire(ctx context.Context, inquiries map[*member][]tool.Inquiry, keepGaps bool) map[*member][]tool.Finding {
	members := slices.DeleteFunc(slices.Clone(s.members), func(m *member) bool { return len(inquiries[m]) == 0 })
	answers := make([]tool.Findings, len(members))
	s.each(members, func(i int, m *member) {
		if s.ask(ctx, m, tool.InquiryRequest(inquiries[m]), &answers[i]) && keepGaps {
			s.doubt(m, answers[i].Gaps...)
		}
	})
	findings := map[*member][]tool.Finding{}
	for i, m := range members {
		findings[m] = answers[i].Findings
		for _, found := range findings[m] {
			for _, subject := range found.Subjects {
				if subject.Path != "" {
					subject.Repo = m.Name
				}
			}
			for _, row := range found.Rows {
				row.Repo, row.In.Repo = m.Name, m.Name
			}
		}
	}
	return findings
}

// meanings are what a text may name, and the reasons given where it names nothing.
type meanings struct {
	declared, foreign []*tool.Subject
	errs              []*tool.Error
}

func (s *session) askAbout(ctx context.Context, relation tool.Relation, text string, members []*member, into *meanings) {
	inquiries := map[*member][]tool.Inquiry{}
	for _, m := range members {
		inquiries[m] = []tool.Inquiry{{Relation: relation, Text: text}}
	}
	findings := s.inquire(ctx, inquiries, false)
	for _, m := range members {
		for _, found := range findings[m] {
			if found.Error != nil {
				for i := range found.Error.Candidates {
					found.Error.Candidates[i] += "@" + m.Name
				}
				into.errs = append(into.errs, found.Error)
			}
			for _, subject := range found.Subjects {
				if subject.Repo != "" {
					into.declared = append(into.declared, subject)
				} else {
					into.foreign = append(into.foreign, subject)
				}
			}
		}
	}
}

// lookUp returns the one symbol that a text names in any member: a declaration or,
// failing that, a dependency's symbol. It never guesses.
func (s *session) lookUp(ctx context.Context, given string) (*tool.Subject, error) {
	s.readManifests(ctx)
	text, members := s.addressed(given)
	var first, second []*member
	for _, m := range members {
		if m.Digest.mayDeclare(text) {
			first = append(first, m)
		} else if m.Digest.mayUse(text) {
			second = append(second, m)
		}
	}
	var found meanings
	if s.askAbout(ctx, tool.Named, text, first, &found); found.declared == nil {
		s.askAbout(ctx, tool.Named, text, second, &found)
	}
	subjects := found.declared
	if subjects == nil {
		subjects = s.atHome(ctx, found.foreign)
	}
	var candidates []string
	for _, subject := range subjects {
		candidates = append(candidates, handleOf(subject))
	}
	for _, err := range found.errs {
		if err.Code == tool.CodeAmbiguous {
			candidates = append(candidates, err.Candidates...)
		}
	}
	switch {
	case len(candidates) == 0:
		return nil, s.unknown(ctx, text, members, found.errs)
	case len(candidates) == 1 && len(subjects) == 1:
		return subjects[0], nil
	}
	message := fmt.Sprintf("%q names %d symbols; pass one of these", given, len(candidates))
	if len(candidates) >= mostCandidates {
		message = fmt.Sprintf("%q names many symbols; add the type, package or @repository, or pass one of these", given)
	}
	return nil, &tool.Error{Code: tool.CodeAmbiguous, Message: message, Candidates: candidates[:min(len(candidates), mostCandidates)]}
}

func handleOf(subject *tool.Subject) string {
	if subject.Repo == "" {
		return string(subject.ID)
	}
	return subject.Handle + "@" + subject.Repo
}

// unknown returns the error for a text that names nothing, with the near names of the likeliest members.
func (s *session) unknown(ctx context.Context, text string, members []*member, errs []*tool.Error) error {
	e := &tool.Error{Code: tool.CodeUnknown, Message: fmt.Sprintf("no symbol %q in any repository, or used from a dependency", text)}
	if i := slices.IndexFunc(errs, func(e *tool.Error) bool { return !strings.HasPrefix(e.Message, "no source file") }); i >= 0 {
		return s.notFound(errs[i])
	}
	_, before := query.Needed(text)
	members = slices.Clone(members)
	slices.SortStableFunc(members, func(a, b *member) int {
		return rank(a.Digest.has(qualifier, before)) - rank(b.Digest.has(qualifier, before))
	})
	var found meanings
	s.askAbout(ctx, tool.Nearly, text, members[:min(len(members), mostSuggesting)], &found)
	for _, err := range found.errs {
		if err.Code == tool.CodeFailed {
			return err // its uses of the name could not be resolved
		}
		e.Candidates = append(e.Candidates, err.Candidates[:min(len(err.Candidates), 4)]...)
	}
	if len(e.Candidates) > 0 {
		e.Message += "; near names:"
	} else {
		e.Message += "; try `sextant search`"
	}
	return s.notFound(e)
}

// rank sorts true before false.
func rank(first bool) int {
	if first {
		return 0
	}
	return 1
}

// atHome replaces the dependencies' symbols that a member declares by those declarations, and drops repeats.
func (s *session) atHome(ctx context.Context, subjects []*tool.Subject) []*tool.Subject {
	s.findHomes(ctx, subjects)
	var found []*tool.Subject
	for _, subject := range subjects {
		if homes := s.homes[subject.ID]; subject.Repo == "" && homes != nil {
			found = append(found, homes...)
		} else {
			found = append(found, subject)
		}
	}
	return distinct(found)
}

func (s *session) findHomes(ctx context.Context, subjects []*tool.Subject) {
	inquiries := map[*member][]tool.Inquiry{}
	for _, subject := range subjects {
		if _, asked := s.homes[subject.ID]; asked || subject.Repo != "" {
			continue
		}
		s.homes[subject.ID] = nil
		for _, m := range s.members {
			if m.Digest.has(declaredID, string(subject.ID)) || m.Digest.has(declaredName, subject.ID.Name()) && m.mayOffer(subject.ID) {
				inquiries[m] = append(inquiries[m], tool.Inquiry{Relation: tool.Declares, Subject: subject})
			}
		}
	}
	findings := s.inquire(ctx, inquiries, false)
	for _, m := range s.members {
		for i, found := range findings[m] {
			id := inquiries[m][i].Subject.ID
			s.homes[id] = append(s.homes[id], found.Subjects...)
		}
	}
}

// mayOffer reports whether the name of one of a member's packages starts an ID.
func (m *member) mayOffer(id fact.ID) bool {
	for _, p := range m.manifests.Packages {
		if strings.HasPrefix(string(id), p.Key) {
			return true
		}
	}
	return len(m.manifests.Gaps) > 0
}

// subjectKey tells symbols apart: two repositories may each declare an ID.
type subjectKey struct {
	repo string
	id   fact.ID
}

func keyOf(subject *tool.Subject) subjectKey { return subjectKey{subject.Repo, subject.ID} }

func distinct(subjects []*tool.Subject) []*tool.Subject {
	seen := map[subjectKey]bool{}
	return slices.DeleteFunc(subjects, func(subject *tool.Subject) bool {
		again := seen[keyOf(subject)]
		seen[keyOf(subject)] = true
		return again
	})
}
