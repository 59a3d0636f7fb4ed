/* The one place that states popcorn's version; the build and the packages read it from here. */
#ifndef POPCORN_VERSION_H
#define POPCORN_VERSION_H

#define POPCORN_VERSION "1.2.0"

#endif
