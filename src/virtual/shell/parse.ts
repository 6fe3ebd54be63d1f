import { Failure } from "./process.ts";

/** A piece of a word. What an unquoted variable or substitution gives is split at white space. */
export type Part = { quoted: boolean } & ({ literal: string } | { variable: string } | { substitute: Node });
export type Word = Part[];

export interface Redirect {
  /** Such as `>`, `2>>` or `2>&`. */
  operator: string;
  target: Word;
}

export type Node =
  | { kind: "command"; words: Word[] }
  | { kind: "redirected"; body: Node; redirects: Redirect[] }
  | { kind: "sequence"; steps: Node[] }
  | { kind: "background" | "subshell" | "not"; body: Node }
  | { kind: "&&" | "||" | "|"; left: Node; right: Node }
  | { kind: "if"; condition: Node; yes: Node; no?: Node };

const BLANKS = /(?:[ \t]|\\\n)*(?:#.*)?/y;
const LIST_END = /$|\)|(?:\}|then|elif|else|fi)(?![^\s;&|()<>])/y;
const REDIRECT = /[12]?>[>&]?|&>|</y;
const keyword = (name: string): RegExp => new RegExp(`${name}(?![^\\s;&|()<>])`, "y");

/** The part of the POSIX shell language that drivers use. Loops, functions and globs are left out. */
export function parse(source: string): Node {
  return new Parser(source).script();
}

class Parser {
  private at = 0;

  constructor(private readonly source: string) {}

  script(): Node {
    const list = this.list();
    this.expect(/$/y);
    return list;
  }

  private list(): Node {
    const steps: Node[] = [];
    while (this.skipLines() && !this.sees(LIST_END)) {
      const body = this.andOr();
      const separator = this.token(/[;&\n]/y);
      steps.push(separator === "&" ? { kind: "background", body } : body);
      if (!separator) break;
    }
    return { kind: "sequence", steps };
  }

  private andOr(): Node {
    let left = this.pipeline();
    for (let operator = this.token(/&&|\|\|/y); operator; operator = this.token(/&&|\|\|/y)) {
      this.skipLines();
      left = { kind: operator === "&&" ? "&&" : "||", left, right: this.pipeline() };
    }
    return left;
  }

  private pipeline(): Node {
    if (this.token(keyword("!"))) return { kind: "not", body: this.pipeline() };
    let left = this.command();
    while (this.token(/\|(?!\|)/y)) left = { kind: "|", left, right: this.command() };
    return left;
  }

  private command(): Node {
    const compound = this.compound();
    const words: Word[] = [];
    const redirects: Redirect[] = [];
    for (;;) {
      const operator = this.token(REDIRECT);
      const word = operator || !compound ? this.word() : [];
      if (word.length === 0) {
        if (operator || (!compound && words.length + redirects.length === 0)) throw this.unexpected();
        return { kind: "redirected", body: compound ?? { kind: "command", words }, redirects };
      }
      if (operator) redirects.push({ operator, target: word });
      else words.push(word);
    }
  }

  private compound(): Node | undefined {
    if (this.token(/\(/y)) return { kind: "subshell", body: this.listUntil(/\)/y) };
    if (this.token(keyword("\\{"))) return this.listUntil(/\}/y);
    return this.token(keyword("if")) ? this.conditional() : undefined;
  }

  private conditional(): Node {
    const condition = this.listUntil(keyword("then"));
    const yes = this.list();
    if (this.token(keyword("elif"))) return { kind: "if", condition, yes, no: this.conditional() };
    const no = this.token(keyword("else")) ? this.list() : undefined;
    this.expect(keyword("fi"));
    return { kind: "if", condition, yes, no };
  }

  private listUntil(end: RegExp): Node {
    const list = this.list();
    this.expect(end);
    return list;
  }

  private word(): Word {
    this.take(BLANKS);
    const parts: Word = [];
    while (this.sees(/[^ \t\n;&|()<>]/y)) {
      if (this.take(/'/y)) parts.push({ literal: this.closedBy("'"), quoted: true });
      else if (this.take(/"/y)) parts.push(...this.doubleQuoted());
      else if (this.take(/\\(?=.)/sy)) parts.push({ literal: this.take(/./sy) ?? "", quoted: true });
      else
        parts.push(this.expansion(false) ?? { literal: this.take(/.[^ \t\n;&|()<>'"\\$`]*/sy) ?? "", quoted: false });
    }
    return parts;
  }

  private doubleQuoted(): Word {
    const parts: Word = [{ literal: "", quoted: true }];
    while (!this.take(/"/y)) {
      if (this.sees(/$/y)) throw syntaxError("no closing quote");
      const escaped = this.take(/\\[$`"\\]/y)?.slice(1);
      const expansion = escaped ? undefined : this.expansion(true);
      parts.push(expansion ?? { literal: escaped ?? this.take(/.[^"\\$`]*/sy) ?? "", quoted: true });
    }
    return parts;
  }

  private expansion(quoted: boolean): Part | undefined {
    if (this.take(/\$\(/y)) return { substitute: this.listUntil(/\)/y), quoted };
    if (this.take(/`/y)) return { substitute: parse(this.closedBy("`")), quoted };
    const variable = this.take(/\$(?:[?!$#@*\d]|[A-Za-z_]\w*|\{\w+\})/y);
    return variable ? { variable: variable.slice(1).replace(/[{}]/g, ""), quoted } : undefined;
  }

  private closedBy(quote: string): string {
    const end = this.source.indexOf(quote, this.at);
    if (end < 0) throw syntaxError("no closing quote");
    const text = this.source.slice(this.at, end);
    this.at = end + 1;
    return text;
  }

  /** Says whether anything is left. */
  private skipLines(): boolean {
    while (this.token(/\n/y));
    return this.at < this.source.length;
  }

  private expect(pattern: RegExp): void {
    if (this.token(pattern) === undefined) throw this.unexpected();
  }

  private token(pattern: RegExp): string | undefined {
    this.take(BLANKS);
    return this.take(pattern);
  }

  private take(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.at;
    const text = pattern.exec(this.source)?.[0];
    this.at += text?.length ?? 0;
    return text;
  }

  private sees(pattern: RegExp): boolean {
    pattern.lastIndex = this.at;
    return pattern.test(this.source);
  }

  private unexpected(): Failure {
    return syntaxError(`unexpected '${this.source[this.at] ?? "EOF"}'`);
  }
}

function syntaxError(reason: string): Failure {
  return new Failure(`/system/bin/sh: syntax error: ${reason}`);
}
