;; grammar: tree_sitter_lua.language
;; files: .lua
;; shebangs: lua luajit resty
;; wrappers: variable_declaration
;; self: self
;; traits: global-functions
;; rescue: function (?:local )?function (?:(?P<owner>[\w.]+)[.:])?(\w+)

(comment) @doc

(function_declaration
  name: [(identifier) @name (dot_index_expression table: (_) @owner field: (_) @name)
         (method_index_expression table: (_) @owner method: (_) @name)]
  parameters: (_) @head) @def.function
(assignment_statement
  (variable_list . [(identifier) @name (dot_index_expression table: (_) @owner field: (_) @name)
                    (bracket_index_expression table: (_) @owner field: (string) @name)])
  (expression_list . (function_definition parameters: (_) @head))) @def.function
(field name: [(identifier) (string)] @name value: (function_definition parameters: (_) @head)) @def.function
((chunk [(variable_declaration (assignment_statement (variable_list (identifier) @name) (expression_list . (_) @_value)) @def.variable)
         (assignment_statement (variable_list [(identifier) @name (dot_index_expression table: (_) @owner field: (_) @name)])
                               (expression_list . (_) @_value)) @def.variable])
 (#not-match? @_value "^require\\b"))
((function_call name: (identifier) @_runner arguments: (arguments . (string) @title (function_definition))) @def.test
 (#any-of? @_runner "describe" "context" "it" "test"))

(function_call name: (identifier) @call)
(function_call name: [(dot_index_expression table: (_) @receiver field: (_) @call) (method_index_expression table: (_) @receiver method: (_) @call)])
(function_call name: (bracket_index_expression) @computed)
((function_call name: (identifier) @_protected
   arguments: (arguments . [(identifier) @call (dot_index_expression table: (_) @receiver field: (_) @call)]))
 (#any-of? @_protected "pcall" "xpcall"))

((function_call name: (identifier) @_require arguments: (arguments . (string) @import.module)) (#eq? @_require "require"))
((assignment_statement (variable_list . (identifier) @import.alias)
   (expression_list . (function_call name: (identifier) @_require arguments: (arguments . (string) @import.module))))
 (#eq? @_require "require"))
