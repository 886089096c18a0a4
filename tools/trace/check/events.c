#include "tools/trace/check/events.h"

#include <stdio.h>
#include <stdlib.h>

#include "tools/trace/check/faults.h"
#include "tools/trace/record/contents.h"
#include "tools/trace/record/hash.h"
#include "tools/trace/record/ledger.h"
#include "tools/trace/record/loaded_files.h"

static struct data_note {
    enum data_event event;
    char *host;
    const char *there;
    size_t bytes;
} *notes;
static size_t count, room;

static struct declared {
    char *host;
    size_t bytes;
    char name[SHORT_NAME_BYTES]; /* in the form of Clang's names */
    uint64_t devices;            /* a bit for each on which it has been looked for */
    struct declared *next;
} *_Atomic declared;

void events_add(enum data_event event, const void *on_host, const void *on_device, size_t bytes) {
    if (count == room) {
        struct data_note *more = realloc(notes, (2 * room + 1) * sizeof *notes);
        room = more ? 2 * room + 1 : room;
        notes = more ? more : notes;
    }
    if (count < room && on_host) {
        notes[count++] = (struct data_note){event, (char *)on_host, on_device, bytes};
    }
}

/* A library's constructor calls this, perhaps while another thread is in a construct. */
void check_declared(const void *on_host, size_t bytes, const char *name) {
    struct declared *it = plan_is_given() && bytes ? malloc(sizeof *it) : NULL;
    if (it) {
        *it = (struct declared){(char *)on_host, bytes, .next = declared};
        snprintf(it->name, sizeof it->name, ";%s", name ? name : "");
        declared = it;
    }
}

/* Under unified memory both addresses are the same, and nothing can go wrong. */
static struct mirror *added(const struct checked_call *call, char *host, size_t bytes) {
    const int device = (int)call->site->device;
    char *there = call->device_address(call, host);
    if (!there || there == host || !bytes || !contents_are_readable(host, bytes)) {
        return NULL;
    }
    return mirror_add((struct mirror){call->routines, device, host, there, bytes});
}

static void name_mirror(struct mirror *mirror, struct suspect *suspect) {
    mirror->suspect = suspect;
    mirror->probes = plan_probes(suspect);
    for (int device = 0; device < mirror->routines->device_count(); device++) {
        const struct mirror *other = mirror_overlapping(device, mirror->host, mirror->bytes);
        if (other && other != mirror && suspect->sort != OF_DECLARED) {
            suspect->is_shared = other->suspect->is_shared = true;
        }
    }
}

void events_find_declared(const struct checked_call *call) {
    const uint64_t bit = UINT64_C(1) << call->site->device % MOST_DEVICES;
    for (struct declared *it = declared; it; it = it->next) {
        struct file file;
        struct mirror *mirror = NULL;
        if (!(it->devices & bit) && file_holding(it->host, &file) &&
            (mirror = added(call, it->host, it->bytes))) {
            const uint64_t place = hash_step(it->bytes, (uintptr_t)it->host - file.bias);
            const struct item item = {.bytes = it->bytes, .name = it->name};
            name_mirror(mirror, suspect_at(NULL, OF_DECLARED, place, item));
            stale_mapped(mirror, true);
        }
        it->devices |= bit;
    }
}

/* LLVM's size has the padding that it puts before a struct's members. */
static void mapped(const struct checked_call *call, const struct data_note *note) {
    struct mirror *mirror = added(call, note->host, note->bytes);
    if (!mirror) {
        return;
    }
    mirror->padding = note->there ? (size_t)(mirror->there - note->there) : 0;
    mirror->bytes -= mirror->padding;
    mirror->is_new = true;
    const size_t index = item_holding(call->items, mirror->host, mirror->bytes);
    const bool is_listed = index < call->items.count;
    struct item item = is_listed ? item_at(call->items, index) : (struct item){0};
    item.bytes = mirror->bytes;
    name_mirror(mirror, suspect_at(call->site, OF_ARRAY, index, item));
    mirror->padding += item.padding;
}

/* The one that a copy went to or came from. An attached pointer is sent from elsewhere. */
static struct mirror *copied(const struct checked_call *call, struct data_note *note) {
    struct mirror *it = mirror_overlapping((int)call->site->device, note->host, 1);
    if (!it || (note->there && note->there - it->there != note->host - it->host)) {
        return NULL;
    }
    note->bytes = (size_t)smaller((int64_t)note->bytes, it->host + it->bytes - note->host);
    return it;
}

static void fill_new(const struct checked_call *call, int64_t site) {
    for (size_t i = 0; i < count; i++) {
        struct mirror *it = notes[i].event == DATA_SENT ? copied(call, &notes[i]) : NULL;
        if (it && it->is_new) {
            it->sent_bytes += notes[i].bytes;
        }
    }
    for (size_t i = 0; i < count; i++) {
        struct mirror *it = mirror_overlapping((int)call->site->device, notes[i].host, 1);
        if (notes[i].event == DATA_MAPPED && it && it->is_new) {
            if (it->sent_bytes < it->bytes) {
                unset_fill(it, site);
            }
            if (check_wants_guards(it->bytes)) {
                guards_fill(it);
            }
            stale_mapped(it, false);
        }
    }
}

static void follow(const struct checked_call *call, struct data_note *note, int64_t site) {
    struct mirror *it = note->event == DATA_MAPPED ? NULL : copied(call, note);
    const size_t offset = it ? (size_t)(note->host - it->host) : 0;
    if (it && note->event == DATA_RELEASED) {
        stale_released(it, site);
        mirror_remove(it);
    } else if (it) {
        const bool is_sent = note->event == DATA_SENT;
        it->suspect->sends += is_sent;
        it->suspect->fetches += !is_sent;
        if (!is_sent) {
            const uint64_t hash = hash_of(note->host, note->bytes);
            it->suspect->fetched_hash ^=
                pointers_are_in(it) ? 0 : (int64_t)hash_step(hash, (uint64_t)it->suspect->fetches);
            it->suspect->first_fetch = it->suspect->first_fetch ? it->suspect->first_fetch : site;
            unset_fetched(it, offset, note->bytes, site);
        } else if (it->is_new && it->is_poisoned) {
            send_again(it, offset, note->bytes);
        }
        if (!it->is_new) {
            stale_copied(it, offset, note->bytes, is_sent);
        }
    }
}

void events_settle(const struct checked_call *call) {
    const int64_t site = site_index(call->site);
    for (size_t i = 0; i < count; i++) {
        if (notes[i].event == DATA_MAPPED) {
            mapped(call, &notes[i]);
        }
    }
    fill_new(call, site);
    for (size_t i = 0; i < count; i++) {
        follow(call, &notes[i], site);
    }
    for (size_t i = 0; i < count; i++) {
        struct mirror *it = mirror_overlapping((int)call->site->device, notes[i].host, 1);
        if (it) {
            it->is_new = false;
        }
    }
    count = 0;
}
