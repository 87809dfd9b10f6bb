;; grammar: tree_sitter_haskell.language
;; files: .hs .hsc .hs-boot
;; shebangs: runghc runhaskell stack cabal
;; traits: preprocessor global-functions clauses whole-names
;; rescue: type (?<![ \t])(?:data|newtype|type) (?:family )?([A-Z][\w']*)
;; rescue: function (?<![ \t])([a-z_][\w']*)\s+::

[(comment) (haddock) (pragma)] @doc

(data_type name: (_) @name) @def.type
(newtype name: (_) @name) @def.type
(type_synonym name: (_) @name) @def.type
(type_family name: (_) @name) @def.type
(data_family name: (_) @name) @def.type
(class name: (_) @name declarations: (_)? @body) @def.interface
; An instance adds methods to its last type, as in `instance Show (Tree a)`.
(instance patterns: (type_patterns
  [(name) @name (qualified id: (_) @name)
   (parens type: [(apply constructor: (name) @name) (apply constructor: (apply constructor: (name) @name))])] .)
  declarations: (_)? @body) @def.extension
(data_constructor constructor: [(prefix name: (_) @name) (record name: (_) @name) (infix operator: (_) @name)]) @def.constant
(gadt_constructor name: (_) @name) @def.constant
(field name: (field_name) @name) @def.property
(pattern_synonym [(signature synonym: (_) @name)
                  (equation synonym: [(constructor) @name (apply function: (constructor) @name)])]) @def.function
(foreign_import signature: (signature name: (_) @name)) @def.function
(declarations [
  (signature name: [(variable) @name (prefix_id (operator) @name)])
  (function name: [(variable) @name (prefix_id (operator) @name)] patterns: (_) @head)
  (function . (infix operator: [(operator) @name (infix_id (variable) @name)]) @head)
  (bind name: [(variable) @name (prefix_id (operator) @name)] @head)] @def.function)
(class_declarations [
  (signature name: [(variable) @name (prefix_id (operator) @name)])
  (function name: [(variable) @name (prefix_id (operator) @name)] patterns: (_) @head)
  (function . (infix operator: [(operator) @name (infix_id (variable) @name)]) @head)
  (bind name: [(variable) @name (prefix_id (operator) @name)] @head)] @def.function)
(instance_declarations [
  (signature name: [(variable) @name (prefix_id (operator) @name)])
  (function name: [(variable) @name (prefix_id (operator) @name)] patterns: (_) @head)
  (function . (infix operator: [(operator) @name (infix_id (variable) @name)]) @head)
  (bind name: [(variable) @name (prefix_id (operator) @name)] @head)] @def.function)

; Any use of a function may call it, so each name that is not bound nearby counts.
(expression/variable) @word
(pattern/variable) @local
[(local_binds (_ name: (variable) @local)) (as bind: (variable) @local)]
(qualified module: (module (module_id) @receiver .) id: (variable) @call)
(infix_id (variable) @call)
(expression/apply function: (constructor) @call)

(import module: (_) @import.module alias: (_) @import.alias)
(import module: (_) @import.module names: (import_list (import_name . (_) @import.name)))
(import module: (_) @import.module !alias !names) @import.all
