package index

import (
	"encoding/binary"
	"iter"
	"math/bits"
	"path"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/words"
)

// The value of a key in [Words] is one byte of [FileFields], and then for each
// declaration with the word: the step from the last one's index as a varint, and
// a byte of [Fields]. Of tests and generated code only the headers and docs count.

// FileFields say where a file has a word, apart from its declarations.
type FileFields uint8

// The fields of a file.
const (
	InFileName FileFields = 1 << iota
	InFolder
	// InPreface is in a comment outside all declarations.
	InPreface
)

// Fields say where and how often a declaration has a word.
type Fields uint8

// The fields of a declaration. The upper bits count the word in the doc and in the body.
const (
	InName Fields = 1 << iota
	InOwner
	InSignature
	// InProse is in a string literal or a comment of the body.
	InProse

	docShift  = 4
	bodyShift = 6
)

// Doc returns how often the word is in the doc comment, up to 3.
func (f Fields) Doc() int { return int(f >> docShift & 3) }

// Body returns about how often the word is in the body: 0, 1, 2 or 5.
func (f Fields) Body() int { return [...]int{0, 1, 2, 5}[f>>bodyShift] }

// FileFields decodes a posting of [Words].
func (p Posting) FileFields() FileFields {
	if len(p.Value) == 0 {
		return 0
	}
	return FileFields(p.Value[0])
}

// Fields decodes a posting of [Words]. It yields the indexes of the file's
// declarations that have the word.
func (p Posting) Fields() iter.Seq2[int, Fields] {
	return func(yield func(int, Fields) bool) {
		for rest, decl := p.Value[min(1, len(p.Value)):], 0; len(rest) > 1; {
			step, n := binary.Uvarint(rest)
			if decl += int(step); n <= 0 || n == len(rest) || !yield(decl, Fields(rest[n])) {
				return
			}
			rest = rest[n+1:]
		}
	}
}

// Outline is the value of a key in [Outlines]: what ranking needs to know of each
// declaration in a file, without reading the record.
type Outline []byte

const outlineTerm, outlineStride = "-", 4

// Profile is one declaration of an [Outline].
type Profile struct {
	Class Class
	// Name, Doc and Body are lengths in words; long ones are cut short.
	Name, Doc, Body int
}

// Class is the broad sort of a declaration.
type Class uint8

// The properties of a class. A declaration with none is a constant, variable or module.
const (
	ClassCode Class = 1 << iota
	ClassType
	// ClassPart is a field or a variant, or a member that has no body.
	ClassPart
	ClassLocal
	ClassExported
	ClassTest
	// ClassUnnamed is nothing that a user would look for: an impl block, or an anonymous function.
	ClassUnnamed
)

// Len returns the number of declarations.
func (o Outline) Len() int { return len(o) / outlineStride }

// At returns a declaration by its index.
func (o Outline) At(i int) Profile {
	b := o[i*outlineStride:]
	return Profile{Class(b[0]), int(b[1]), int(b[2]), int(b[3]) * bodyUnit}
}

const bodyUnit = 4

func classOf(f *fact.File, d *fact.Decl, around Class) Class {
	c := around & ClassTest
	for class, is := range [...]bool{
		d.Kind.IsCode(), d.Kind.IsType(),
		d.Kind == fact.Field || d.Kind == fact.Variant || d.Is(fact.Abstract) && d.Body == 0 && !d.Kind.IsType(),
		d.Is(fact.Local | fact.Closure), d.Is(fact.Exported), f.Test || d.Is(fact.InTest|fact.TestCase),
		d.Kind == fact.Impl || strings.HasPrefix(d.Name, "<") || d.Name == "_" || d.Name == "",
	} {
		if is {
			c |= 1 << class
		}
	}
	return c
}

// wordCounter inverts one file.
type wordCounter struct {
	file     *fact.File
	postings map[string]*wordPosting
	// decl is the declaration being read, and found are its words so far.
	decl  int
	found []*wordPosting
}

type wordPosting struct {
	value    []byte
	lastDecl int
	// The rest counts the word in the declaration being read, if isOpen.
	isOpen    bool
	fields    Fields
	doc, body uint
}

func (w *wordCounter) posting(term string) *wordPosting {
	p := w.postings[term]
	if p == nil {
		p = &wordPosting{value: make([]byte, 1, 8)}
		w.postings[term] = p
	}
	return p
}

// read passes the postings of a text's words to note, and returns how many it had.
func (w *wordCounter) read(text string, isName bool, note func(offset int, p *wordPosting)) (n int) {
	for offset, word := range words.Split(text) {
		term := words.Term(word)
		if term == "" || !isName && words.IsFiller(term) {
			continue
		}
		n++
		note(offset, w.posting(term))
		if plain := words.Unnumbered(term); plain != "" {
			note(offset, w.posting(plain))
		}
	}
	return n
}

func (w *wordCounter) open(p *wordPosting) *wordPosting {
	if !p.isOpen {
		p.isOpen, w.found = true, append(w.found, p)
	}
	return p
}

func (w *wordCounter) readField(text string, field Fields) int {
	return w.read(text, field == InName, func(_ int, p *wordPosting) { w.open(p).fields |= field })
}

func (w *wordCounter) readFileField(text string, field FileFields) {
	w.read(text, false, func(_ int, p *wordPosting) { p.value[0] |= byte(field) })
}

// readBody reads the present declaration's body, without the members that stand
// for themselves.
func (w *wordCounter) readBody(classes []Class) (n int) {
	f, d := w.file, &w.file.Decls[w.decl]
	from := max(d.Body, d.NameSpan.End, d.Span.Start)
	readTo := func(to int) {
		if from >= to {
			return
		}
		n += w.read(f.Source[from:to], false, func(offset int, p *wordPosting) {
			if w.open(p).body++; p.fields&InProse == 0 && (f.Strings.Contain(from+offset) || f.Comments.Contain(from+offset)) {
				p.fields |= InProse
			}
		})
	}
	for i := w.decl + 1; i < len(f.Decls) && f.Decls[i].Span.Start < d.Span.End; i++ {
		if member := &f.Decls[i]; member.Parent == w.decl && classes[i]&(ClassPart|ClassLocal) == 0 {
			if member.Doc.Empty() {
				readTo(member.Span.Start)
			} else {
				readTo(min(member.Doc.Start, member.Span.Start))
			}
			from = max(from, member.Span.End)
		}
	}
	readTo(d.Span.End)
	return n
}

// readDecl adds the present declaration to the postings, and returns its part of the outline.
func (w *wordCounter) readDecl(classes []Class) [outlineStride]byte {
	f, d, class := w.file, &w.file.Decls[w.decl], classes[w.decl]
	if class&ClassUnnamed != 0 || class&ClassTest != 0 && class&(ClassLocal|ClassPart) != 0 && !d.Is(fact.TestCase) {
		return [...]byte{byte(class), 0, 0, 0}
	}
	name := w.readField(d.Name, InName)
	if segments := d.ID.Segments(); len(segments) > 1 {
		w.readField(segments[len(segments)-2], InOwner)
	}
	w.readField(strings.Replace(d.Signature, d.Name, "", 1), InSignature)
	doc := w.read(f.Text(d.Doc), false, func(_ int, p *wordPosting) { w.open(p).doc++ })
	body := 0
	if class&ClassTest == 0 && !f.Generated {
		body = w.readBody(classes)
	}
	for _, p := range w.found {
		fields := p.fields | Fields(min(p.doc, 3))<<docShift | Fields(min(bits.Len(p.body), 3))<<bodyShift
		*p = wordPosting{value: append(binary.AppendUvarint(p.value, uint64(w.decl-p.lastDecl)), byte(fields)), lastDecl: w.decl}
	}
	w.found = w.found[:0]
	return [...]byte{byte(class), byte(min(name, 255)), byte(min(doc, 255)), byte(min(body/bodyUnit, 255))}
}

// readPreface reads the comments that belong to no declaration.
func (w *wordCounter) readPreface() {
	f, next := w.file, 0
	for _, comment := range f.Comments {
		for next < len(f.Decls) && f.Decls[next].Span.Start < comment.Start {
			next++
		}
		isDoc := next < len(f.Decls) && f.Decls[next].Doc.Contains(comment.Start)
		if !isDoc && f.Around(comment.Start) == fact.TopLevel {
			w.readFileField(f.Text(comment), InPreface)
		}
	}
}

// wordTerms adds the keys that search reads.
func (ts terms) wordTerms(f *fact.File) {
	if len(f.Decls) == 0 {
		return
	}
	classes := make([]Class, len(f.Decls))
	for i := range f.Decls {
		var around Class
		if parent := f.Decls[i].Parent; parent >= 0 && parent < i {
			around = classes[parent]
		}
		classes[i] = classOf(f, &f.Decls[i], around)
	}
	w := &wordCounter{file: f, postings: map[string]*wordPosting{}}
	outline := make(Outline, 0, len(f.Decls)*outlineStride)
	for w.decl = range f.Decls {
		profile := w.readDecl(classes)
		outline = append(outline, profile[:]...)
	}
	folder, name := path.Split(f.Path)
	w.readFileField(folder, InFolder)
	w.readFileField(strings.TrimSuffix(name, path.Ext(name)), InFileName)
	if !f.Test && !f.Generated {
		w.readPreface()
	}
	ts[term{Outlines, outlineTerm}] = string(outline)
	for word, p := range w.postings {
		ts[term{Words, word}] = string(p.value)
	}
}
