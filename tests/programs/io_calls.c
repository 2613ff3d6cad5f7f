/* SPDX-License-Identifier: BSD-3-Clause */
/* Moves known numbers of bytes in every way that C has. Descriptor 7 is inherited. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/uio.h>
#include <unistd.h>

#include "work.h"

static char block[1000];

static void require(int holds)
{
    if (!holds)
        abort();
}

/* 12,500 bytes in 12 calls. */
APART static void posix_write(void)
{
    int fd = open("raw é.dat", O_WRONLY | O_CREAT | O_TRUNC, 0666);
    for (int i = 0; i < 10; i++)
        require(write(fd, block, 1000) == 1000);
    int copy = dup(fd);
    require(writev(copy, (struct iovec[]){{block, 1000}, {block, 1000}}, 2) == 2000);
    require(pwrite(copy, block, 500, 12000) == 500);
    close(copy);
    close(fd);
}

APART static void posix_read(void)
{
    int fd = open("raw é.dat", O_RDONLY);
    while (read(fd, block, sizeof block) > 0)
        continue;
    close(fd);
    require(read(fd, block, 1) < 0 && errno == EBADF);
}

/* 7 bytes to the inherited file, and 9 to the one that takes its number. */
APART static void *redirect(void *unused)
{
    require(write(7, block, 7) == 7);
    dup2(open("second.dat", O_WRONLY | O_CREAT, 0666), 7);
    require(write(7, block, 9) == 9);
    return unused;
}

/* 20,000 bytes. */
APART static void stdio_write(FILE *file)
{
    for (int i = 0; i < 1000; i++) {
        fprintf(file, "%6d\n", i);
        fputs("line\n", file);
        fwrite("1234567", 7, 1, file);
        fputc('\n', file);
    }
}

APART static void stdio_read(void)
{
    FILE *file = fopen("text.dat", "r");
    char word[16], *line = NULL;
    size_t room = 0;
    while (fscanf(file, "%15s", word) == 1) {
        ungetc(fgetc(file), file);
        require(fgets(word, sizeof word, file) && getline(&line, &room, file) == 5);
        require(fread(word, 4, 2, file) == 2);
    }
    free(line);
    fclose(file);
}

APART static void inlined_copy(void)
{
    FILE *from = fopen("text.dat", "r"), *to = fopen("copy.dat", "w");
    for (int byte; (byte = getc_unlocked(from)) != EOF;)
        putc_unlocked(byte, to);
    fclose(from);
    fclose(to);
}

APART static void in_memory(void)
{
    FILE *file = fmemopen(block, sizeof block, "w");
    fprintf(file, "%d", 42);
    fclose(file);
}

int main(void)
{
    posix_write();
    posix_read();
    pthread_t thread;
    pthread_create(&thread, NULL, redirect, NULL);
    pthread_join(thread, NULL);
    FILE *file = fopen("text.dat", "w");
    stdio_write(file);
    fclose(file);
    stdio_read();
    inlined_copy();
    in_memory();
    return 0;
}
