//! Lists of freed small blocks, in front of a general allocator. A handshake makes hundreds of short-lived small
//! allocations, and splitting and merging blocks for each took a seventh of its time.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout};
use std::arch::wasm32::memory_size;
use std::cell::Cell;
use std::ptr;
use talc::wasm::{WasmDynamicTalc, new_wasm_dynamic_allocator};

/// The step between sizes, and the alignment of every small block.
const STEP: usize = 16;
const SIZES: usize = 64;
/// Blocks past this many in a list go back to the general allocator.
const LONGEST_LIST: usize = 1024;

/// Each block's first word points to the next.
struct List {
    first: Cell<*mut u8>,
    length: Cell<usize>,
}

struct Allocator {
    lists: [List; SIZES],
    general: WasmDynamicTalc,
}

// SAFETY: this module is built only for WebAssembly without atomics, where an instance has one thread.
unsafe impl Sync for Allocator {}

#[global_allocator]
static ALLOCATOR: Allocator = Allocator {
    lists: [const { List { first: Cell::new(ptr::null_mut()), length: Cell::new(0) } }; SIZES],
    general: new_wasm_dynamic_allocator(),
};

impl Allocator {
    /// Growing the memory is slow however little it grows, so each time it is made to grow by a good deal more.
    unsafe fn alloc_anew(&self, layout: Layout) -> *mut u8 {
        const SPARE: Layout = Layout::new::<[u8; 2 << 20]>();
        let pages = memory_size::<0>();
        unsafe {
            let block = self.general.alloc(layout);
            if memory_size::<0>() > pages
                && let Some(spare) = ptr::NonNull::new(self.general.alloc(SPARE))
            {
                self.general.dealloc(spare.as_ptr(), SPARE);
            }
            block
        }
    }

    /// The list for a small layout, and the layout that its blocks really have.
    #[inline(always)]
    fn class(&self, layout: Layout) -> Option<(&List, Layout)> {
        let index = layout.size().wrapping_sub(1) / STEP;
        let list = self.lists.get(index).filter(|_| layout.align() <= STEP)?;
        Some((list, Layout::from_size_align((index + 1) * STEP, STEP).ok()?))
    }
}

// SAFETY: every block comes from `general` and goes back to it with the same layout, which `class` derives from the
// caller's alone. A listed block is free, and is at least as large and as aligned as a pointer.
unsafe impl GlobalAlloc for Allocator {
    // Inlined, these would add a tenth to the module.
    #[inline(never)]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        match self.class(layout) {
            Some((list, _)) if list.length.get() > 0 => {
                list.length.set(list.length.get() - 1);
                list.first.replace(unsafe { list.first.get().cast::<*mut u8>().read() })
            }
            class => unsafe { self.alloc_anew(class.map_or(layout, |(_, real)| real)) },
        }
    }

    #[inline(never)]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        match self.class(layout) {
            Some((list, _)) if list.length.get() < LONGEST_LIST => {
                list.length.set(list.length.get() + 1);
                unsafe { block.cast::<*mut u8>().write(list.first.replace(block)) }
            }
            class => unsafe { self.general.dealloc(block, class.map_or(layout, |(_, real)| real)) },
        }
    }

    #[inline(never)]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        let wanted = unsafe { Layout::from_size_align_unchecked(size, layout.align()) };
        match (self.class(layout), self.class(wanted)) {
            (None, None) => unsafe { self.general.realloc(block, layout, size) },
            (Some((_, old)), Some((_, new))) if old == new => block,
            _ => unsafe {
                let moved = self.alloc(wanted);
                if !moved.is_null() {
                    ptr::copy_nonoverlapping(block, moved, size.min(layout.size()));
                    self.dealloc(block, layout);
                }
                moved
            },
        }
    }
}
