/* Joins all code, whatever section it asks for. Joins constructors and destructors that have a
 * priority with the rest, in their order. */
SECTIONS {
    .text 0 : { INPUT_SECTION_FLAGS(SHF_EXECINSTR) *(*) }
    .init_array : { *(SORT_BY_INIT_PRIORITY(.init_array.*)) *(.init_array) }
    .fini_array : { *(SORT_BY_INIT_PRIORITY(.fini_array.*)) *(.fini_array) }
}
