//go:build cgo

package stowage

// #include <stdlib.h>
// #include <stowage/c.h>
import "C"

import "unsafe"

// arena holds C memory for the length of one call.
type arena []unsafe.Pointer

func (a *arena) text(text string) *C.char {
	copied := C.CString(text)
	*a = append(*a, unsafe.Pointer(copied))
	return copied
}

func (a *arena) block(size uintptr) unsafe.Pointer {
	block := C.calloc(1, C.size_t(size))
	*a = append(*a, block)
	return block
}

func (a *arena) texts(texts []string) **C.char {
	list := (**C.char)(a.block(uintptr(len(texts)+1) * unsafe.Sizeof(uintptr(0))))
	items := unsafe.Slice(list, len(texts))
	for i, text := range texts {
		items[i] = a.text(text)
	}
	return list
}

func (a *arena) free() {
	for _, block := range *a {
		C.free(block)
	}
}

func copyStrings(list *C.stowage_strings) []string {
	var texts []string
	for i, size := C.size_t(0), C.stowage_strings_size(list); i < size; i++ {
		texts = append(texts, C.GoString(C.stowage_strings_at(list, i)))
	}
	return texts
}

func takeStrings(list *C.stowage_strings) []string {
	defer C.stowage_strings_free(list)
	return copyStrings(list)
}

func start(bytes []byte) *C.char {
	if len(bytes) == 0 {
		return nil
	}
	return (*C.char)(unsafe.Pointer(&bytes[0]))
}

func takeJSON(text *C.char) []byte {
	defer C.stowage_json_free(text)
	return []byte(C.GoString(text))
}

func takeError(err *C.stowage_error) error {
	if err == nil {
		return nil
	}
	defer C.stowage_error_free(err)
	return &Error{Code(C.stowage_error_code(err)), C.GoString(C.stowage_error_text(err))}
}
