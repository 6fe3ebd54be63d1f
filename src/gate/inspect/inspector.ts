import type { Finding, Inspection } from "../../contracts/inspection.ts";
import { classify } from "./classifier.ts";
import { importsHelpers, importsUnknownNames, moduleNames, readScript, type Script } from "./names.ts";
import { type Parse, Parser, type ParserOptions } from "./parser.ts";
import { isUnknown, preflight } from "./preflight.ts";
import { showScript } from "./show.ts";
import { is } from "./tree.ts";

/** Reads scripts without running them. Whatever goes wrong on the way, the verdict is to ask. */
export class Inspector {
  readonly #parser: Parser;

  constructor(options: ParserOptions) {
    this.#parser = new Parser(options);
  }

  warm(): void {
    this.#parser.parse("").catch(() => {});
  }

  async inspect(code: string, agentHelpers?: string): Promise<Inspection> {
    const parse = await this.#parser.parse(code);
    const shown = show(code, parse);
    if (parse.status === "invalid") {
      const problems = [{ line: parse.line, text: `syntax error: ${parse.message}` }];
      return { shown, problems, reasons: [{ line: parse.line, text: "is not valid Python" }] };
    }
    if (parse.status === "failed") return { shown, problems: [], reasons: [{ line: 0, text: parse.reason }] };
    const helpers = agentHelpers === undefined ? undefined : await this.#parser.parse(agentHelpers);
    try {
      const script = readScript(parse.tree, parse.builtins);
      const reasons = classify(script);
      const given = helpers && namesTakenFrom(helpers, script);
      if (!helpers || !given) return { shown, reasons, problems: preflight(script, new Set()) };
      return {
        shown,
        shownAgentHelpers: show(agentHelpers ?? "", helpers),
        reasons: [{ line: 0, text: "uses agent_helpers.py" }, ...reasons],
        problems: given === "unknown" ? helpersProblems(helpers) : preflight(script, given),
      };
    } catch {
      return { shown, problems: [], reasons: [{ line: 0, text: "is too complex to check" }] };
    }
  }

  close(): Promise<void> {
    return this.#parser.close();
  }
}

const show = (source: string, parse: Parse): string =>
  showScript(source, parse.status === "parsed" ? parse.tokens : null);

/** The names that agent_helpers.py gives, if the script uses any; `unknown` if it may, and they cannot be listed. */
function namesTakenFrom(helpers: Parse, script: Script): ReadonlySet<string> | "unknown" | undefined {
  const importsModule = script.sites.some(({ node }) => is(node, "alias") && /(^|\.)helpers$/.test(node.name));
  const used = script.sites.flatMap(({ node, parent }) => {
    if (is(node, "Name")) return script.outerReads.has(node) ? [node.id] : [];
    if (is(node, "alias")) return importsHelpers(parent?.node) ? [node.name] : [];
    return is(node, "Attribute") && importsModule ? [node.attr] : [];
  });
  const file = helpers.status === "parsed" ? readScript(helpers.tree, helpers.builtins) : undefined;
  const given = new Set(file ? moduleNames(file).filter((name) => !name.startsWith("_")) : []);
  const listable = file && !file.sites.some(importsUnknownNames);
  if (!listable && used.some((name) => isUnknown(name, script))) return "unknown";
  return used.some((name) => given.has(name)) ? given : undefined;
}

function helpersProblems(helpers: Parse): Finding[] {
  if (helpers.status !== "invalid") return [];
  return [{ line: 0, text: `agent_helpers.py has a syntax error on line ${helpers.line}: ${helpers.message}` }];
}
