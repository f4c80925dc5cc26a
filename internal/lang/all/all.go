// Package all lists the languages.
package all

import (
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/cpp"
	"github.com/sextant-nav/sextant/internal/lang/golang"
	"github.com/sextant-nav/sextant/internal/lang/java"
	"github.com/sextant-nav/sextant/internal/lang/python"
	"github.com/sextant-nav/sextant/internal/lang/rust"
	"github.com/sextant-nav/sextant/internal/lang/typescript"
)

var languages = []lang.Language{
	golang.New(),
	rust.New(),
	typescript.New(),
	python.New(),
	cpp.New(),
	java.New(),
}
