package java_test

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sextant-nav/sextant/internal/testkit"
	"github.com/sextant-nav/sextant/internal/tool"
)

// Each test class but the last reaches Tax.rate in its own way.
const tested = `
-- pom.xml --
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>example</groupId><artifactId>shop</artifactId><version>1</version>
  <properties><maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target></properties>
  <dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version><scope>test</scope></dependency></dependencies>
</project>
-- src/main/java/shop/Tax.java --
package shop;
public class Tax { public static int rate() { return 7; } }
-- src/test/java/shop/DirectTest.java --
package shop;
public class DirectTest { @org.junit.Test public void reaches() { Tax.rate(); } }
-- src/test/java/shop/SetUpTest.java --
package shop;
public class SetUpTest {
  @org.junit.Before public void prepare() { Tax.rate(); }
  @org.junit.Test public void plain() {}
}
-- src/test/java/shop/Contract.java --
package shop;
public abstract class Contract { @org.junit.Test public void holds() { Tax.rate(); } }
-- src/test/java/shop/HeirTest.java --
package shop;
public class HeirTest extends Contract {}
-- src/test/java/shop/Idle.java --
package shop;
public abstract class Idle { @org.junit.Test public void rests() {} }
-- src/test/java/shop/FieldTest.java --
package shop;
public class FieldTest extends Idle { int rate = Tax.rate(); }
-- src/test/java/shop/OldTest.java --
package shop;
public class OldTest extends junit.framework.TestCase { public void testRate() { Tax.rate(); } }
-- src/test/java/shop/ApartTest.java --
package shop;
public class ApartTest { @org.junit.Test public void fails() { throw new AssertionError(); } }
`

func TestMavenRunsTheTestsThatImpactNames(t *testing.T) {
	testkit.NeedsServers(t)
	root := testkit.Project(t, tested)
	var impact struct{ Commands []string }
	testkit.Open(t, root).JSON("impact", tool.Args{"symbol": "Tax.rate"}, &impact)
	cmd := exec.CommandContext(t.Context(), "sh", "-c", strings.Join(impact.Commands, " && "))
	cmd.Dir, cmd.Env = root, append(cmd.Environ(), "MAVEN_OPTS=-XX:TieredStopAtLevel=1")
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%q: %v\n%s", impact.Commands, err, out)
	}
	ran, _ := filepath.Glob(filepath.Join(root, "target", "surefire-reports", "shop.*.txt")) // the pattern is well formed
	for i, report := range ran {
		ran[i] = strings.Split(filepath.Base(report), ".")[1]
	}
	if want := []string{"DirectTest", "FieldTest", "HeirTest", "OldTest", "SetUpTest"}; !slices.Equal(ran, want) {
		t.Errorf("%q ran %v, want %v", impact.Commands, ran, want)
	}
}
