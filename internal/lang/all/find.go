package all

import "github.com/sextant-nav/sextant/internal/lang"

// Languages returns the languages. Of those that claim a source, the first has it.
func Languages() []lang.Language { return languages }

// Named returns the language of that name, or nil.
func Named(name string) lang.Language {
	for _, l := range languages {
		if l.Name() == name {
			return l
		}
	}
	return nil
}
