/* What peer.c needs from a TLS library. ../peers.ts describes the arguments and the report. */
#include <stdbool.h>
#include <stddef.h>

extern bool is_server;

/* The value of a NAME=VALUE argument, or NULL. */
const char *option(const char *name);
/* Decodes into a buffer that is never freed. */
unsigned char *from_hex(const char *hex, size_t *length);
void print_hex(const unsigned char *bytes, size_t length);
void report_bytes(const char *word, const unsigned char *bytes, size_t length);

/* `options` ends with NULL. */
bool tls_configure(char **options);
void tls_open(int socket);
bool tls_handshake(void);
bool tls_send(const unsigned char *bytes, size_t length);
/* The count of bytes read, 0 at close_notify, or less on failure. */
int tls_read(unsigned char *buffer, size_t capacity);
bool tls_send_close(void);
/* Any step that peer.c does not know. */
bool tls_step(const char *name, const char *argument);
const char *tls_error(void);
void tls_free(void);
