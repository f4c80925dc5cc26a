package lang

import (
	"context"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/toolchain"
	"github.com/sextant-nav/sextant/lspclient"
)

// Compiler is the part of a [Layout] that runs a language server or a SCIP
// indexer and reads their replies. An error from it names the cause and the
// remedy: it becomes the reason of a gap.
type Compiler interface {
	// Tools lists the programs that it would run on this tree.
	Tools() []toolchain.Tool

	// Workspaces names the servers to ask about a site: usually one. Where a
	// site can mean different things in different builds there are more, and its
	// meaning is the union of their answers. A name may be any text that tells
	// Server what to start; a server lives on while its name is in use. With no
	// name, Interpret is given no landings and no client. Two values of in are
	// equal when they hold the same facts.
	Workspaces(in Declarations, f *fact.File, s *fact.Site) []string
	// Server installs and describes the server for a workspace.
	Server(ctx context.Context, workspace string) (*Server, error)

	// Indexers describes the indexer runs that cover the files, without
	// installing or running anything.
	Indexers(files []*fact.File) []Indexer

	// Foreign extracts the declarations of a file that is not in the index: a
	// dependency's, or ignored build output. Its Path is absolute. It returns
	// nil for a file that it cannot read as source.
	Foreign(path, source string) *fact.File
	// Interpret says what a site means, given where the compiler says that it
	// is defined. Landings is empty when a server answered "nowhere", or an
	// index has the file and not the site. It must give the same verdict by
	// either resolver, or mark the one from an index provisional.
	Interpret(ctx context.Context, session Session, f *fact.File, s *fact.Site, landings []Landing) (Verdict, error)
}

// Escalator is a [Compiler] that has costlier servers for what its first ones
// cannot decide, such as one that needs the project built.
type Escalator interface {
	// Escalate names the workspace to ask about a site that another left
	// undecided, or returns "". Its verdict replaces that one, and is final.
	Escalate(workspace string, f *fact.File, s *fact.Site) string
}

// Downloader is a [Compiler] whose programs download dependencies as they go. Each arrival
// would outdate all that was resolved before it, so a whole index gets them first.
type Downloader interface {
	// Download gets what the projects lack, and reports whether anything may have arrived.
	Download(ctx context.Context, projects []string) bool
}

// Server is how to run a language server.
type Server struct {
	Config lspclient.Config
	// LanguageID gives the protocol's name for a file's language.
	LanguageID func(path string) string
	// FollowsDisk is set when a request always sees the file events sent before
	// it. Any other server is shown changed files by opening them, and is
	// restarted when a file goes.
	FollowsDisk bool
	// OpensWhenIdle is set for a server that misplaces a file opened while it loads.
	OpensWhenIdle bool
	// Misses, if set, is shown each source that changed, and reports whether the
	// server would overlook some of the change, and so must be restarted.
	Misses func(changed *fact.File) bool
	// Opened, if set, runs after files were opened or changed and before any
	// question about them: the place to wait until the server has caught up.
	Opened func(ctx context.Context, client *lspclient.Client, files []*fact.File) error
	// Closed, if set, runs when the server has ended.
	Closed func()
	// Channel, if set, is how the server is asked. It is then shown no
	// documents, and LanguageID, FollowsDisk and Opened are not used.
	Channel Channel
}

// Channel takes the place of the protocol's documents and definition request,
// for a server that has a more exact way to be asked.
type Channel interface {
	// CatchUp runs before each round of questions but the first, with the present
	// layout and the changes on disk since the last round. It reports false if
	// the server must be restarted instead.
	CatchUp(ctx context.Context, client *lspclient.Client, now Compiler, events []lspclient.FileEvent) bool
	// Define returns where the name at an offset is defined. Many calls run at once.
	Define(ctx context.Context, session Session, f *fact.File, offset int) ([]Landing, error)
}

// Indexer is one run of a SCIP indexer.
type Indexer struct {
	// Name is the program's.
	Name string
	// Root is the folder, relative to the tree's, from which the index's paths start.
	Root string
	// Files are those that the run is for.
	Files []*fact.File
	// Cheaper reports whether the run would now beat asking a server about all
	// of Files. Nil means never.
	Cheaper func() bool
	// Run installs the indexer and has it write an index to the absolute path
	// output. It writes nothing into the repository.
	Run func(ctx context.Context, output string) error
}

// Landing is a place where a compiler says that a site is defined.
type Landing struct {
	// File is from the index, or from [Compiler.Foreign]. It is nil when there
	// is no such file, as for a dependency's symbol in a SCIP index.
	File *fact.File
	// Foreign is set when File is not in the index.
	Foreign bool
	// Span is in File.
	Span fact.Span
	// Path is the absolute path that a server named.
	Path string
	// Symbol is the SCIP symbol. From a server it is empty, unless a [Channel] has a name to give.
	Symbol string
}

// Target returns the target for a declaration in the landing's file.
func (l Landing) Target(d *fact.Decl) fact.Target {
	if l.Foreign {
		return fact.Target{ID: d.ID}
	}
	return fact.Target{ID: d.ID, Path: l.File.Path}
}

// Verdict is what a site means. Its zero value leaves the site to a server.
type Verdict struct {
	fact.Meaning
	// Foreign describes dependencies' symbols, for [fact.File.Foreign]. The
	// description of a symbol must not depend on the site or the resolver.
	Foreign []fact.Decl
	// Provisional marks the best that a SCIP index can say. It stands only
	// where no server can be asked.
	Provisional bool
	// Same is like [fact.Site.Same], for a provisional verdict: an index knows
	// which sites mean one thing even where it cannot name that thing.
	Same string
	// Personal marks a verdict that does not carry over to the sites that share
	// this one's Same: each is interpreted for itself, from the same landings.
	Personal bool
}

// Session is what [Compiler.Interpret] may consult.
type Session interface {
	Declarations
	// Client is the server that answered, with the site's file open; nil when
	// the landings came from an index.
	Client() *lspclient.Client
	// Trouble is what the server said of its own health, if not good.
	Trouble() string
	// Definition follows the name at an offset of any file from this session:
	// it asks the server, opening the file if need be, or reads the index.
	Definition(ctx context.Context, f *fact.File, offset int) ([]Landing, error)
	// Indexed reports whether the landings came from an index that has the name at
	// an offset of any file. It is cheaper than Definition.
	Indexed(f *fact.File, offset int) bool
	// Land converts a location from a reply to some other request.
	Land(at lspclient.Location) Landing
	// Foreign reads a file that is not in the index, by its absolute path.
	Foreign(path string) *fact.File
}

// Position returns the protocol's position for an offset.
func Position(f *fact.File, offset int) lspclient.Position {
	line, column := f.Lines().Position(offset, fact.UTF16)
	return lspclient.Position{Line: line - 1, Character: column - 1}
}
