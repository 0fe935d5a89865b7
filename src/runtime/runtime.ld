/* The runtime is copied into the program as it is, so it may have neither relocations nor data
   with a value. */
SECTIONS
{
    . = 0;
    .text : { KEEP(*(.header)) *(.text .text.*) runtime_code_end = .; *(.rodata .rodata.*) }
    /* 32-bit code finds its data by the distance from this table, which stays empty. */
    .got.plt : { *(.got.plt) }
    .bss ALIGN(4096) (NOLOAD) : { KEEP(*(.bss.boot)) *(.bss .bss.* COMMON) }
    runtime_data_end = ALIGN(4096);
    .forbidden : { *(.data .data.* .got) }
    ASSERT(SIZEOF(.forbidden) == 0, "the runtime has initialised data or pointers")
    /DISCARD/ : { *(.eh_frame .note.* .comment) }
}
