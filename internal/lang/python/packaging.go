package python

import (
	"path"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/python/project"
)

var _ lang.Packager = language{}

func (language) Requirements(_ lang.Repository, file string, text []byte) ([]lang.Requirement, error) {
	return project.Requirements(file, text)
}

// Module returns the file itself.
func (language) Module(file string) string { return file }

func (language) Linker(repo lang.Repository, required []lang.Requirement) func(*fact.File) []lang.Link {
	set := project.Read(repo.Files())
	names := map[string]bool{}
	for _, r := range required {
		names[r.Name] = true
	}
	return func(f *fact.File) []lang.Link {
		var links []lang.Link
		for n, i := range f.Imports {
			top, _, _ := strings.Cut(i.Module, ".")
			link := lang.Link{Import: i, Origin: lang.Unknown, Name: i.Module}
			switch stem, found := set.Guess(f.Path, i.Module); {
			case found:
				for _, file := range loaded(set, stem, namesTaken(f, n)) {
					holds := path.Base(strings.TrimSuffix(file, path.Ext(file))) == "__init__" && strings.HasPrefix(f.Path, path.Dir(file)+"/")
					links = append(links, lang.Link{Import: i, Origin: lang.Internal, Name: file, Weak: holds || isDeferred(f, i)})
				}
				continue
			case top == "":
			case project.IsStandard(top):
				link.Origin, link.Name = lang.Standard, top
			case distribution(i.Module, names) != "":
				link.Origin, link.Name = lang.External, distribution(i.Module, names)
			case set.IsOutside(i.Module, ""):
				link.Origin, link.Name = lang.External, top
			}
			links = append(links, link)
		}
		return links
	}
}

// namesTaken returns what a file's nth import takes from its module.
func namesTaken(f *fact.File, n int) []string {
	rest := fact.NewSpan(f.Imports[n].Span.End, len(f.Source))
	if n+1 < len(f.Imports) {
		rest.End = f.Imports[n+1].Span.Start
	}
	var names []string
	for i, to := f.SitesIn(rest); i < to && isImport(&f.Sites[i]); i++ {
		names = append(names, f.Sites[i].Name)
	}
	return names
}

// loaded returns the sources that taking some names from a module leads to: each may be a submodule.
func loaded(set *project.Set, stem string, names []string) []string {
	files := []string{}
	if len(names) == 0 {
		files = append(files, set.File(stem))
	}
	for _, name := range names {
		file := set.File(path.Join(stem, name))
		if file == "" {
			file = set.File(stem)
		}
		files = append(files, file)
	}
	slices.Sort(files)
	return slices.DeleteFunc(slices.Compact(files), func(file string) bool { return file == "" })
}

// isDeferred reports whether an import does not run when its file is loaded: it
// is in a function, in a stub, or for type checkers.
func isDeferred(f *fact.File, i fact.Import) bool {
	if isStub(f.Path) || lang.DeclOf(f, f.Owner(i.Span.Start)).Kind.IsCode() {
		return true
	}
	for line := f.Lines().Line(i.Span.Start); line > 0; line-- {
		if text := f.Lines().Text(line); text != "" && !strings.ContainsAny(text[:1], " \t#)") {
			return strings.HasPrefix(text, "if ") && strings.Contains(text, "TYPE_CHECKING") && !strings.HasPrefix(text, "if not ")
		}
	}
	return false
}

// distributions are the well-known ones that are not named after their modules.
var distributions = [][2]string{
	{"PIL", "pillow"}, {"attr", "attrs"}, {"bs4", "beautifulsoup4"}, {"cv2", "opencv-python"}, {"git", "gitpython"},
	{"google.protobuf", "protobuf"}, {"grpc", "grpcio"}, {"rest_framework", "djangorestframework"}, {"skimage", "scikit-image"},
	{"sklearn", "scikit-learn"}, {"MySQLdb", "mysqlclient"}, {"bson", "pymongo"}, {"_pytest", "pytest"}, {"pkg_resources", "setuptools"},
}

// distribution returns the requirement that a module is most likely from, or "".
func distribution(module string, required map[string]bool) string {
	for ; module != ""; module = module[:max(strings.LastIndexByte(module, '.'), 0)] {
		name := project.Normalize(module)
		candidates := []string{name, "py" + name, "python-" + name, name + "-python", name + "-py", name + "-binary", "django-" + name}
		for _, known := range distributions {
			if known[0] == module {
				candidates = append(candidates, known[1])
			}
		}
		if i := slices.IndexFunc(candidates, func(c string) bool { return required[c] }); i >= 0 {
			return candidates[i]
		}
	}
	return ""
}
