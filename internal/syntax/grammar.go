package syntax

// #include "flatten.h"
import "C"

import (
	"math"
	"sync"
	"unsafe"

	sitter "github.com/smacker/go-tree-sitter"
	"github.com/smacker/go-tree-sitter/python"
	"github.com/smacker/go-tree-sitter/rust"
	"github.com/smacker/go-tree-sitter/typescript/tsx"
	"github.com/smacker/go-tree-sitter/typescript/typescript"
)

// The grammars that several packages use.
var (
	Python     = NewGrammar(python.GetLanguage)
	Rust       = NewGrammar(rust.GetLanguage)
	TSX        = NewGrammar(tsx.GetLanguage)
	TypeScript = NewGrammar(typescript.GetLanguage)
)

// Grammar is the syntax of one language.
type Grammar struct {
	tables func() *tables
}

// tables hold a grammar's names, by number.
type tables struct {
	binding  *sitter.Language
	language *C.TSLanguage
	kinds    []string
	fields   []string
}

// NewGrammar returns a grammar that is loaded when first used. Load is the
// GetLanguage of one of the binding's packages.
func NewGrammar(load func() *sitter.Language) *Grammar {
	return &Grammar{sync.OnceValue(func() *tables {
		t := &tables{binding: load()}
		// The binding's Language is a struct of one unexported pointer.
		t.language = *(**C.TSLanguage)(unsafe.Pointer(t.binding))
		t.kinds = make([]string, C.ts_language_symbol_count(t.language))
		for i := range t.kinds {
			t.kinds[i] = C.GoString(C.ts_language_symbol_name(t.language, C.uint16_t(i)))
		}
		t.fields = make([]string, C.ts_language_field_count(t.language)+1)
		if len(t.fields) > math.MaxUint8 {
			panic("syntax: a grammar has more fields than FlatNode.field can number")
		}
		for i := 1; i < len(t.fields); i++ {
			t.fields[i] = C.GoString(C.ts_language_field_name_for_id(t.language, C.uint16_t(i)))
		}
		return t
	})}
}
