;; grammar: tree_sitter_c.language
;; files: .c .h
;; include: _c
;; traits: counted-arguments
