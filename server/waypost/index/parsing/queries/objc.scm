;; grammar: tree_sitter_objc.language
;; files: .m .mm .h
;; claims: ^@(?:interface|implementation|protocol) \w|^#import [<"][^\n]+\.h[>"]
;; include: _c
;; self: self
;; super: super
;; constructors: init
;; traits: open-types always-rescue
; `typedef NS_ENUM(NSInteger, Kind) {…}` is left for the rescue, and Apple's annotations are hidden.
;; blank: \btypedef\s+(?:NS|CF)_(?:CLOSED_|ERROR_)?(?:ENUM|OPTIONS)\b[^{};]*+\{[^{}]*+\}[^;\n]*+;
;; blank: \b(?:NS_(?!ENUM|OPTIONS)[A-Z_]+|[A-Z_]*(?:API|OS|SWIFT)_(?:(?:UN)?AVAILABLE|DEPRECATED|NAME)[A-Z_]*|UI_APPEARANCE_SELECTOR|DEPRECATED_\w*ATTRIBUTE|__deprecated\w*|__unused)\b(?<!(?:define|ifdef|ifndef|undef|if) \w+)(?:\((?:[^()]|\([^()]*\))*\))?
;; rescue: enum typedef\s+(?:NS|CF)_\w+\s*\([\w ]+,\s*(\w+)
;; rescue: class @(?:interface|implementation) (\w+)
;; rescue: method [-+][ ]*\([^\n{};]*?\)[ ]*(\w+)(?=[^;{}]{0,1000}\{)

(class_interface . (identifier) @name category: (_)) @def.extension
(class_implementation . (identifier) @name category: (_)) @def.extension
(class_interface . (identifier) @name . "(") @def.extension
(class_interface . (identifier) @name) @def.class
(class_implementation . (identifier) @name) @def.class
(protocol_declaration . (identifier) @name) @def.interface
; A method goes by the first word of its selector.
(method_definition ["-" "+"] . (method_type)? . (identifier) @name (compound_statement) @body) @def.method
(method_declaration ["-" "+"] . (method_type)? . (identifier) @name) @def.declaration
(property_declaration (struct_declaration (struct_declarator . (_) @declarator))) @def.property

(class_interface superclass: (_) @base)
(class_interface (parameterized_arguments (type_name) @base))
(protocol_reference_list (identifier) @base)

(message_expression receiver: (_) @receiver . method: (identifier) @call)
(selector_expression . (identifier) @call)

(module_import path: (_) @import.module)

(declaration type: (type_identifier) @type declarator: [(pointer_declarator) (init_declarator)] @bind)
(method_parameter (method_type (type_name (type_identifier) @type)) . (identifier) @bind)
