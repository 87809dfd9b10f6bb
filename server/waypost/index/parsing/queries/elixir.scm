;; grammar: tree_sitter_elixir.language
;; files: .ex .exs
;; shebangs: elixir
;; self: __MODULE__
;; traits: implicit-self
; To the grammar, the name in `@spec add(a) :: b` is called.
;; blank: (?<=^[ \t]*@spec )[\w?!]++(?P<arguments>\((?:[^()]++|(?&arguments))*+\))\s*::
;; rescue: object def(?:module|protocol) ([\w.]+)
;; rescue: function def(?:macro|guard)?p? (?!unquote)(\w+[?!]?)

(comment) @doc
((unary_operator operator: "@" operand: (call target: (identifier) @_attribute)) @doc
 (#any-of? @_attribute "doc" "typedoc" "spec" "impl" "deprecated" "tag"))

; A module is an `object`, since it is never only a namespace.
((call target: (identifier) @_keyword (arguments . (alias) @name) @head) @def.object (#any-of? @_keyword "defmodule" "defimpl"))
((call target: (identifier) @_keyword (arguments . (alias) @name) @head) @def.interface (#eq? @_keyword "defprotocol"))
((call target: (identifier) @_keyword
   (arguments . [(identifier) @name (call target: (identifier) @name)
                 (binary_operator left: [(identifier) @name (call target: (identifier) @name)] operator: "when")] @head)) @def.function
 (#any-of? @_keyword "def" "defp" "defdelegate" "defn" "defnp") (#not-eq? @name "unquote"))
((call target: (identifier) @_keyword
   (arguments . [(identifier) @name (call target: (identifier) @name)
                 (binary_operator left: [(identifier) @name (call target: (identifier) @name)] operator: "when")] @head)) @def.macro
 (#any-of? @_keyword "defmacro" "defmacrop" "defguard" "defguardp") (#not-eq? @name "unquote"))
((call target: (identifier) @_keyword (arguments . (binary_operator operator: _ @name) @head)) @def.function
 (#any-of? @_keyword "def" "defp" "defmacro" "defmacrop") (#not-eq? @name "when"))
((unary_operator operator: "@" operand: (call target: (identifier) @_attribute
   (arguments . (binary_operator left: [(identifier) @name (call target: (identifier) @name)] operator: "::")))) @def.type
 (#any-of? @_attribute "type" "typep" "opaque"))
((unary_operator operator: "@" operand: (call target: (identifier) @_attribute
   (arguments . [(binary_operator left: [(identifier) @name (call target: (identifier) @name)] operator: "::")
                 (binary_operator left: (binary_operator left: (call target: (identifier) @name)) operator: "when")]))) @def.declaration
 (#any-of? @_attribute "callback" "macrocallback"))
((unary_operator operator: "@" operand: (call target: (identifier) @name (arguments))) @def.constant @outside
 (#not-match? @name "^(\\w*doc|spec|impl|typep?|opaque|\\w*callbacks?|behaviour|deprecated|\\w*tag|derive|enforce_keys|compile|dialyzer|before_compile|after_compile|external_resource)$"))
((call target: (identifier) @_runner (arguments . (string) @title) @head (do_block)) @def.test
 (#any-of? @_runner "test" "describe" "property"))

((call target: (identifier) @call)
 (#not-match? @call "^(def(p|module|protocol|impl|macrop?|guardp?|delegate|struct|exception|overridable|np?)?|if|unless|case|cond|with|for|try|receive|quote|unquote|alias|import|require|use|(module|type)?doc|spec|impl|typep?|opaque|callback|behaviour)$"))
; Without arguments, `cart.total` reads a field.
(call target: (dot left: [(alias) (atom)] @receiver right: (identifier) @call))
(call target: (dot left: (_) @receiver right: (identifier) @call) (arguments))
(call target: (dot left: (_) @computed !right))
(binary_operator operator: "|>" right: (identifier) @call)
(unary_operator operator: "&" operand: (binary_operator left: (identifier) @call operator: "/"))

((call target: (identifier) @_keyword (arguments . [(alias) (dot)] @import.tree .)) (#eq? @_keyword "alias"))
((call target: (identifier) @_keyword (arguments . (alias) @import.module (keywords (pair value: (alias) @import.alias))))
 (#any-of? @_keyword "alias" "require"))
((call target: (identifier) @_keyword (arguments . (alias) @import.module)) @import.all (#any-of? @_keyword "import" "use"))
