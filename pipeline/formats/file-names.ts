// What a local file is by its name, where no format claims its extension.

const USUAL =
  'readme|licen[cs]e|unlicense|copying|copyright|notice|changelog|changes|history|news|authors|contributors|contributing|' +
  'maintainers|credits|thanks|todo|faq|install|hacking|security|patents|bugs|upgrading|release[-_]?notes|code[-_]of[-_]conduct';
/** In capitals a name may go on, as `LICENSE-MIT`, `COPYING.LESSER` and `README.Debian` do. */
const BARE_TEXT = new RegExp(String.raw`^(?:${USUAL.toUpperCase()})(?:[-_][\w-]+)?(?:\.[A-Z\d][\w-]*)*$`);
/** In small letters, these are mostly programs. */
const BARE_IN_ANY_CASE = new RegExp(`^(?!install$|security$|history$)(?:${USUAL})$`, 'i');

/** The name that a fence gives each language, and its extensions or whole names where those differ from it. */
const LANGUAGES =
  'asm:asm,s awk bash:sh,bash,zsh,ksh batch:bat,cmd c:c,h clojure:clj,cljs,cljc cmake cpp:cpp,cc,cxx,hpp,hh,hxx csharp:cs css ' +
  'cuda:cu,cuh dart dockerfile:dockerfile,containerfile elixir:ex,exs elm erlang:erl,hrl fish fortran:f,f90,f95 fsharp:fs,fsx go ' +
  'graphql:graphql,gql groovy:groovy,gradle,jenkinsfile haskell:hs hcl:tf,hcl ini:ini,cfg java javascript:js,mjs,cjs json:json,jsonc jsx ' +
  'julia:jl kotlin:kt,kts latex:tex,sty less lisp:lisp,el lua makefile:makefile,gnumakefile,mk nim nix objectivec:m,mm ocaml:ml,mli ' +
  'pascal:pas perl:pl,pm php powershell:ps1,psm1 protobuf:proto python:py,pyi,pyx r ruby:rb,rake,rakefile,gemfile rust:rs scala ' +
  'scheme:scm,rkt scss:scss,sass solidity:sol sql svelte astro swift tcl toml tsx typescript:ts,mts,cts vb verilog:v,sv vhdl:vhd,vhdl ' +
  'vim vue xml:xml,xsd,xsl yaml:yaml,yml zig';
const BY_ENDING = new Map(
  LANGUAGES.split(' ').flatMap((entry) => {
    const [language, endings = language] = entry.split(':');
    return endings.split(',').map((ending) => [ending, language] as const);
  }),
);
/** What a program has written for programs. */
const GENERATED = /[.-]min\.(?:js|css)$|-lock\.(?:json|yaml)$/;

export const fileNameOf = (url: string): string => url.slice(url.search(/[^/:=]*$/));

/** A README, a LICENSE or the like, without an extension. */
export function isBareText(url: string): boolean {
  const name = fileNameOf(url);
  return BARE_TEXT.test(name) || BARE_IN_ANY_CASE.test(name);
}

/** The language of a source file. */
export function sourceLanguageOf(url: string): string | undefined {
  const name = fileNameOf(url).toLowerCase();
  if (GENERATED.test(name) || !/\.|file$/.test(name)) return undefined;
  return BY_ENDING.get(name.slice(name.lastIndexOf('.') + 1));
}
