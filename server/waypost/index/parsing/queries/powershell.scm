;; grammar: tree_sitter_powershell.language
;; files: .ps1 .psm1
;; shebangs: pwsh powershell
;; self: this
;; traits: global-functions always-rescue
;; blank: (?i:(?<=\bfunction[ \t]+)(?:global|script|local|private):)
;; rescue: function (?i:(?:function|filter|workflow)[ \t]+(?:\w+:)?)([\w-]+)(?=\s*(?:[({#]|$))
;; rescue: class (?i:class)[ \t]+(\w+)(?=\s*[:{])
;; rescue: variable (?<![ \t])(?:\[[\w.\[\]]+\][ ]*)?\$(?:\w+:(?<!env:))?(?!null\b)(\w+)[ \t]*=

(comment) @doc

(function_statement (function_name) @name @head) @def.function
(class_statement . (simple_name) @name) @def.class
(enum_statement . (simple_name) @name) @def.enum
(class_method_definition (simple_name) @name "{" @body) @def.method
(class_property_definition (variable) @name) @def.property
((command command_name: (command_name) @_runner
   command_elements: (command_elements . (command_argument_sep) . (array_literal_expression (unary_expression (string_literal) @title)))) @def.test
 (#match? @_runner "^([Dd]escribe|[Cc]ontext|[Ii]t)$"))

(class_statement ":" (simple_name) @base)

((command command_name: (command_name) @call) (#match? @call "^[\\w-]+$") (#not-eq? @call "using"))
(command (command_invokation_operator) command_name: (command_name_expr (command_name) @call))
(command (command_invokation_operator) command_name: (command_name_expr (path_command_name . (variable) .) @computed))
(invokation_expression . [(type_literal (type_spec) @receiver) (variable) @receiver] . (member_name (simple_name) @call))
(invokation_expression (member_name (simple_name) @call))

((command command_name: (command_name) @_import command_elements: (command_elements (generic_token) @import.module))
 (#match? @_import "^([Ii]mport-[Mm]odule|using)$") (#not-match? @import.module "^(module|namespace|assembly)$"))
