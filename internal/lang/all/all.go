// Package all lists the languages.
package all

import (
	"github.com/sextant-nav/sextant/internal/lang"
)

var languages = []lang.Language{}
