// Weighs sleeps: those that a switch in ends, and those that outlast the recording.
#include "base/sort.h"
#include "weigh/switches.h"

static int compare_ids(const void *left, const void *right) {
    const struct thread *a = *(const struct thread *const *)left;
    const struct thread *b = *(const struct thread *const *)right;
    return COMPARE(a->id, b->id);
}

bool sleep_list_threads(const struct switches *s, thread_vec *threads) {
    const struct map *map = &s->threads;
    for (struct thread *thread = map_next(map, NULL); thread; thread = map_next(map, thread))
        if (!vec_push(threads, thread))
            return false;
    vec_sort(threads, compare_ids);
    return true;
}

static bool build_stack(struct weigher *w, struct thread *thread, weight_t end, bool is_open) {
    struct switches *s = w->state;
    struct intern *names = &w->profile->names;
    s->frames.len = 0;
    if (!ids_append(&s->frames, thread->frames.at, thread->frames.len))
        return false;
    if (thread->preempted)
        return name_push(names, &s->frames, STR(PREEMPTED_NAME));
    if (is_wall(w) && !name_push(names, &s->frames, STR(OFF_CPU_NAME)))
        return false;
    if (!w->options->wakers)
        return true;
    waker_settle(&thread->waker, thread->out_time, end);
    return waker_append(w, &s->wakers, &thread->waker, is_open, &s->frames);
}

static bool add_sleep(struct weigher *w, struct thread *thread, weight_t end, bool is_open) {
    struct switches *s = w->state;
    if (!weigher_overlaps(w, thread->out_time, end))
        return true;
    s->intervals++;
    if (thread->lacks_stack)
        s->stackless_intervals++;
    if (!build_stack(w, thread, end, is_open))
        return false;
    record_unpack(&w->record, buf_str(&thread->fields));
    return weigher_add_pair(w, stack_of(&s->frames), thread->out_time, end - thread->out_time);
}

bool sleep_end(struct weigher *w, struct thread *thread, weight_t time) {
    struct switches *s = w->state;
    s->pairs++;
    if (thread->has_input_end)
        s->bridging_sleeps++;
    return add_sleep(w, thread, time, false);
}

void sleep_lose(struct weigher *w, struct thread *thread, weight_t from, weight_t to) {
    struct switches *s = w->state;
    thread->is_out = false;
    waker_forget(&thread->waker);
    if (!weigher_overlaps(w, MIN(from, to), to))
        return;
    thread->unpaired++;
    s->unpaired++;
}

void sleep_end_input(struct switches *s) {
    const struct map *map = &s->threads;
    for (struct thread *thread = map_next(map, NULL); thread; thread = map_next(map, thread)) {
        if (thread->has_input_end)
            continue;
        thread->has_input_end = true;
        thread->input_end = s->last_time;
    }
}

// Tells whether a sleep's stack shows the thread on its way out.
static bool is_in_exit(const struct weigher *w, const struct thread *thread) {
    for (size_t i = 0; i < thread->frames.len; i++) {
        struct str name = name_without_mark(profile_name(w->profile, thread->frames.at[i]));
        if (str_is(name, "do_exit") || str_is(name, "do_task_dead"))
            return true;
        if (str_is(name, "_exit") || str_is(name, "__GI__exit"))
            return true;
    }
    return false;
}

// `is_sure` says that a switch in would have been recorded, had there been one.
static bool end_open_sleep(struct weigher *w, struct thread *thread, bool is_sure) {
    struct switches *s = w->state;
    if (!thread->is_out || thread->is_exiting || is_in_exit(w, thread))
        return true;
    weight_t end = thread->input_end;
    if (w->window.to.given)
        end = weigher_window_end(w);
    if (end <= thread->out_time)
        return true;
    if (!is_sure || thread->ran_unseen) {
        sleep_lose(w, thread, thread->out_time, end);
        return true;
    }
    s->open_sleeps++;
    w->record.present = 0; // The last event is no partner of this sleep.
    return add_sleep(w, thread, end, true);
}

bool sleep_end_all(struct weigher *w) {
    struct switches *s = w->state;
    sleep_end_input(s);
    // sched_switch shows a thread's return only if the thread that it replaces is recorded too.
    bool is_sure = s->has_switch_records || (s->pairs && !s->unpaired);
    thread_vec threads = {0};
    bool ok = sleep_list_threads(s, &threads);
    for (size_t i = 0; ok && i < threads.len; i++)
        ok = end_open_sleep(w, threads.at[i], is_sure);
    vec_free(&threads);
    return ok;
}
