/* SPDX-License-Identifier: BSD-3-Clause */
/* plumbline.h - lets a program choose when it is measured, and name its phases.
 * Link with `pkg-config --cflags --libs plumbline`. Outside hpcrun, nothing is recorded.
 * Any thread may call these. Names are copied, and cut at 1,023 bytes. */
#ifndef PLUMBLINE_H
#define PLUMBLINE_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* For the whole process, which begins started unless hpcrun is given -ds. The calls do not nest:
 * each returns 0, or -1 if that is the state already. Outside hpcrun, both return 0. */
int plumbline_start(void);
int plumbline_stop(void);

/* 1 if costs are being recorded now, else 0. */
int plumbline_is_active(void);

/* An interval of the calling thread. They nest, and an end closes the innermost. */
void plumbline_begin(const char *name);
void plumbline_end(void);

/* An instant. */
void plumbline_mark(const char *name);

/* An interval recorded afterwards, between two readings of plumbline_now. */
uint64_t plumbline_now(void);
void plumbline_interval(const char *name, uint64_t start_ns, uint64_t end_ns);

#ifdef __cplusplus
}

namespace plumbline
{

/* An interval that ends with its scope, also when an exception passes. */
class scope
{
  public:
    explicit scope(const char *name)
    {
        plumbline_begin(name);
    }
    ~scope()
    {
        plumbline_end();
    }

  private:
    scope(const scope &);
    scope &operator=(const scope &);
};

} /* namespace plumbline */
#endif

#endif
