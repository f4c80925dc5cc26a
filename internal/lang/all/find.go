package all

import (
	"maps"
	"slices"

	"github.com/sextant-nav/sextant/internal/config"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/outline"
)

var builtIn = slices.Concat(languages, outline.WithGrammars(), outline.WithoutGrammars())

// Languages returns the languages. Of those that claim a source, the first has it.
func Languages() []lang.Language { return builtIn }

// Configured returns the languages with the extensions that settings give them,
// and after them those that only the settings know.
func Configured(settings *config.Settings) []lang.Language {
	configured := slices.Clone(builtIn)
	for _, name := range slices.Sorted(maps.Keys(settings.Languages)) {
		extensions := settings.Languages[name].Extensions
		if i := indexOf(name); i >= 0 {
			configured[i] = outline.Extend(builtIn[i], extensions)
		} else if len(extensions) > 0 {
			configured = append(configured, outline.Other(name, extensions))
		}
	}
	return configured
}

// Named returns the language of that name. One that is not built in came from
// somebody's settings, and is known as text.
func Named(name string) lang.Language {
	if i := indexOf(name); i >= 0 {
		return builtIn[i]
	}
	return outline.Other(name, nil)
}

func indexOf(name string) int {
	return slices.IndexFunc(builtIn, func(l lang.Language) bool { return l.Name() == name })
}
