package python

import (
	"os"
	"path/filepath"
)

// For each definition in a stub, pyright searches all imports that it has resolved
// for the stub's source. That takes 20 ms in a small project and grows with it,
// where the answer itself takes one, and a library's source is of no use here. No
// setting turns the search off, so node does as it loads pyright. In a release that
// lacks this method, nothing changes.
const preloadScript = `const { prototype } = require("node:module");
const compile = prototype._compile;
prototype._compile = function (text, ...rest) {
  const skip = "if (/typeshed-fallback|(site|dist)-packages/.test(arguments[0].key)) return [];";
  return compile.call(this, text.replace(/\}getSourcePathsFromStub\(\w+,\w+\)\{/, (head) => head + skip), ...rest);
};
`

const preloadName = "preload.cjs"

// preloading has node run the script from the folder that it starts in.
const preloading = " --require ./" + preloadName

func writePreload(folder string) error {
	return os.WriteFile(filepath.Join(folder, preloadName), []byte(preloadScript), 0o600)
}
