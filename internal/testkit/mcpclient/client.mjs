// @ts-check
// Runs one session against a server on standard input and output. The only argument is a Session as
// JSON, and the output is a Transcript; see mcpclient.go.
import { execFileSync } from "node:child_process";
import { pathToFileURL } from "node:url";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

/**
 * @typedef {{ Tool: string, Arguments?: Record<string, unknown>, NewRoots?: string[], Before?: string[] }} Call
 * @type {{ Command: string[], Dir: string, Env: string[], Revision: string, Roots?: string[], Calls?: Call[] }}
 */
const session = JSON.parse(process.argv[1]);
const env = Object.fromEntries(session.Env.map((entry) => entry.split(/=(.*)/s, 2)));
const modern = session.Revision >= "2026-07-28";

let roots = session.Roots;
const client = new Client(
  { name: "sextant-tests", version: "1" },
  {
    capabilities: roots ? { roots: { listChanged: true } } : {},
    ...(modern
      ? { versionNegotiation: { mode: { pin: session.Revision } } }
      : { supportedProtocolVersions: [session.Revision] }),
  },
);
if (roots) {
  client.setRequestHandler("roots/list", () => ({
    roots: (roots ?? []).map((path) => ({ uri: pathToFileURL(path).href })),
  }));
}

const [command, ...args] = session.Command;
await client.connect(new StdioClientTransport({ command, args, cwd: session.Dir, env }));
const transcript = {
  Revision: client.getNegotiatedProtocolVersion(),
  Instructions: client.getInstructions(),
  Tools: (await client.listTools()).tools.map((tool) => tool.name),
  Prompts: (await client.listPrompts()).prompts.map((prompt) => prompt.name),
  /** @type {{ Text: string, IsError: boolean }[]} */
  Results: [],
};
for (const call of session.Calls ?? []) {
  if (call.Before) {
    execFileSync(call.Before[0], call.Before.slice(1), { cwd: session.Dir, env });
  }
  if (call.NewRoots) {
    roots = call.NewRoots;
    if (!modern) await client.sendRootsListChanged();
  }
  const result = await client.callTool({ name: call.Tool, arguments: call.Arguments ?? {} });
  const text = result.content.map((part) => (part.type === "text" ? part.text : `<${part.type}>`)).join("");
  transcript.Results.push({ Text: text, IsError: result.isError ?? false });
}
await client.close();
console.log(JSON.stringify(transcript));
