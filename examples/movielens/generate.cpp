// Writes movies.csv and ratings.csv with the shape of MovieLens 25M, whose licence forbids passing it on.

#include <fmt/format.h>
#include <fmt/os.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <filesystem>
#include <numbers>
#include <numeric>
#include <string>
#include <string_view>
#include <vector>

namespace {

constexpr size_t kRatings = 25'000'095;
constexpr size_t kUsers = 162'541;
constexpr size_t kFilms = 62'423;
constexpr uint32_t kLastFilmId = 209'171;
constexpr size_t kFewestRatingsOfUser = 20;
constexpr size_t kMostRatingsOfUser = 32'202;
constexpr uint32_t kFirstSecond = 789'652'009;   // January 1995
constexpr uint32_t kLastSecond = 1'574'327'703;  // November 2019

/// SplitMix64. The standard distributions differ between libraries, and a seed should mean one data set.
class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}

  uint64_t Next() {
    uint64_t bits = state_ += 0x9E3779B97F4A7C15U;
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBU;
    return bits ^ (bits >> 31);
  }

  uint32_t Below(size_t limit) { return static_cast<uint32_t>((Next() >> 32) * limit >> 32); }
  double Uniform() { return static_cast<double>(Next() >> 11) * 0x1p-53; }
  bool Chance(double probability) { return Uniform() < probability; }
  double Normal() {
    const double radius = std::sqrt(-2 * std::log(1 - Uniform()));
    return radius * std::cos(2 * std::numbers::pi * Uniform());
  }

  template <size_t N>
  std::string_view Pick(const std::array<std::string_view, N>& words) {
    return words[Below(N)];
  }

  template <typename T>
  void Shuffle(std::vector<T>& items) {
    for (size_t left = items.size(); left > 1; --left) std::swap(items[left - 1], items[Below(left)]);
  }

 private:
  uint64_t state_;
};

struct Genre {
  std::string_view name;
  double share;   ///< Of all films.
  double appeal;  ///< In stars.
};

constexpr auto kGenres = std::to_array<Genre>({{"Action", 0.118, -0.08},
                                               {"Adventure", 0.066, 0.0},
                                               {"Animation", 0.047, 0.1},
                                               {"Children", 0.047, -0.12},
                                               {"Comedy", 0.270, -0.12},
                                               {"Crime", 0.085, 0.15},
                                               {"Documentary", 0.09, 0.2},
                                               {"Drama", 0.410, 0.15},
                                               {"Fantasy", 0.044, 0.0},
                                               {"Film-Noir", 0.006, 0.35},
                                               {"Horror", 0.096, -0.25},
                                               {"IMAX", 0.003, 0.08},
                                               {"Musical", 0.017, 0.02},
                                               {"Mystery", 0.047, 0.13},
                                               {"Romance", 0.124, 0.01},
                                               {"Sci-Fi", 0.058, -0.05},
                                               {"Thriller", 0.139, 0.0},
                                               {"War", 0.030, 0.25},
                                               {"Western", 0.022, 0.05}});

constexpr auto kAdjectives = std::to_array<std::string_view>(
    {"Silent", "Last",    "Crimson", "Broken",    "Endless",  "Hidden",   "Wild",    "Golden", "Lonely",  "Frozen",
     "Secret", "Burning", "Little",  "Forgotten", "Electric", "Midnight", "Distant", "Savage", "Perfect", "Hollow"});
constexpr auto kNouns = std::to_array<std::string_view>(
    {"River", "Summer",   "Witness", "Garden",    "Empire", "Stranger",  "Harbour",  "Promise", "Machine", "Kingdom",
     "Road",  "Daughter", "Storm",   "Detective", "Island", "Orchestra", "Frontier", "Wedding", "Shadow",  "Circus"});
constexpr auto kForeignTitles =
    std::to_array<std::string_view>({"Cité perdue, La", "Mädchen im Frühling", "Corazón de otoño", "Été à Orléans, Un",
                                     "Små hästar", "Coração de verão", "Żółta łódź", "東京の雨"});

struct Film {
  uint32_t id = 0;
  std::string title;
  std::vector<std::string_view> genres;
  double quality = 0;  ///< In stars.
};

struct Rating {
  uint32_t user;
  uint32_t film;
  uint32_t half_stars;
  uint32_t second;
};

std::string MakeTitle(Random& random) {
  std::string title(random.Pick(kAdjectives));
  title += fmt::format(" {}", random.Pick(kNouns));
  if (random.Chance(0.3)) title += fmt::format(" of the {}", random.Pick(kNouns));
  if (random.Chance(0.005)) title += fmt::format(": \"{}\"", random.Pick(kNouns));
  if (random.Chance(0.18)) title += ", The";
  if (random.Chance(0.09)) title += fmt::format(" ({})", random.Pick(kForeignTitles));
  return fmt::format("{} ({})", title, 2019 - static_cast<int>(100 * std::pow(random.Uniform(), 3)));
}

/// Ascending. Early ids are dense and later ones sparse.
std::vector<uint32_t> MakeFilmIds(Random& random) {
  constexpr size_t kDenseIds = 9'000;
  std::vector<uint32_t> ids;
  for (uint32_t id = 1; id < kLastFilmId; ++id) {
    if (id <= kDenseIds || random.Below(kLastFilmId - id) < kFilms - 1 - ids.size()) ids.push_back(id);
  }
  ids.push_back(kLastFilmId);
  return ids;
}

std::vector<Film> MakeFilms(Random& random) {
  std::vector<Film> films;
  for (const uint32_t id : MakeFilmIds(random)) {
    Film film{.id = id, .title = MakeTitle(random), .quality = 3.5 + 0.35 * random.Normal()};
    const bool has_genres = random.Chance(0.92);
    while (has_genres && film.genres.empty()) {
      for (const Genre& genre : kGenres) {
        if (!random.Chance(genre.share)) continue;
        film.genres.push_back(genre.name);
        film.quality += genre.appeal;
      }
    }
    if (!has_genres) film.genres.emplace_back("(no genres listed)");
    films.push_back(std::move(film));
  }
  return films;
}

/// Film positions, each as often as the film is popular: a power law, in which older films tend to rank higher.
std::vector<uint32_t> MakeLottery(Random& random) {
  std::vector<std::pair<double, uint32_t>> by_obscurity;
  for (uint32_t film = 0; film < kFilms; ++film) {
    by_obscurity.emplace_back((film + 12'000.0) * std::exp(1.2 * random.Normal()), film);
  }
  std::ranges::sort(by_obscurity);
  std::vector<uint32_t> tickets;
  for (size_t rank = 0; rank < kFilms; ++rank) {
    const auto place = static_cast<double>(rank);
    const double weight = 4e5 * std::pow(place + 30, -0.95) * std::exp(-place / 25'000);
    tickets.insert(tickets.end(), static_cast<size_t>(std::ceil(weight)), by_obscurity[rank].second);
  }
  return tickets;
}

/// How many ratings each user gives: log-normal above the minimum, and `total` in all.
std::vector<size_t> MakeActivity(size_t users, size_t total, Random& random) {
  std::vector<double> weights(users);
  for (double& weight : weights) weight = std::exp(1.39 * random.Normal());
  const double ratings_per_weight =
      static_cast<double>(total - users * kFewestRatingsOfUser) / std::reduce(weights.begin(), weights.end());
  std::vector<size_t> counts;
  for (const double weight : weights) {
    counts.push_back(
        std::min(kMostRatingsOfUser, kFewestRatingsOfUser + static_cast<size_t>(weight * ratings_per_weight)));
  }
  for (size_t missing = total - std::reduce(counts.begin(), counts.end()); missing > 0; --missing) {
    ++counts[random.Below(users)];
  }
  return counts;
}

/// `count` different film positions, ascending. `seen` is all false before and after.
std::vector<uint32_t> DrawFilms(size_t count, const std::vector<uint32_t>& lottery, std::vector<bool>& seen,
                                Random& random) {
  std::vector<uint32_t> drawn;
  while (drawn.size() < count) {
    const uint32_t film = lottery[random.Below(lottery.size())];
    if (!seen[film]) drawn.push_back(film);
    seen[film] = true;
  }
  for (const uint32_t film : drawn) seen[film] = false;
  std::ranges::sort(drawn);
  return drawn;
}

/// In order of user and film.
std::vector<Rating> MakeRatings(const std::vector<Film>& films, double scale, Random& random) {
  const auto total = static_cast<size_t>(kRatings * scale);
  const std::vector<uint32_t> lottery = MakeLottery(random);
  std::vector<bool> seen(films.size());
  std::vector<Rating> ratings;
  ratings.reserve(total);
  uint32_t user = 0;
  for (const size_t count : MakeActivity(static_cast<size_t>(kUsers * scale), total, random)) {
    ++user;
    const double generosity = 0.45 * random.Normal();
    const long step = random.Chance(0.45) ? 2 : 1;  // Many people give whole stars only.
    const uint32_t joined = kFirstSecond + random.Below(kLastSecond - kFirstSecond);
    const auto active_seconds = static_cast<uint32_t>((kLastSecond - joined) * std::pow(random.Uniform(), 6));
    for (const uint32_t position : DrawFilms(count, lottery, seen, random)) {
      const Film& film = films[position];
      const double mood = 2 * (random.Uniform() + random.Uniform() - 1);
      const long half_stars = step * std::lround((film.quality + generosity + mood) * 2 / static_cast<double>(step));
      ratings.push_back({user, film.id, static_cast<uint32_t>(std::clamp(half_stars, step, 10L)),
                         joined + random.Below(active_seconds + 1)});
    }
  }
  return ratings;
}

std::string CsvField(const std::string& text) {
  if (text.find_first_of(",\"") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char character : text) quoted.append(character == '"' ? 2 : 1, character);
  return quoted + '"';
}

void WriteFilms(const std::vector<Film>& films, const std::filesystem::path& path) {
  auto file = fmt::output_file(path.string());
  file.print("movieId,title,genres\n");
  for (const Film& film : films) file.print("{},{},{}\n", film.id, CsvField(film.title), fmt::join(film.genres, "|"));
  file.close();
}

void WriteRatings(const std::vector<Rating>& ratings, const std::filesystem::path& path) {
  auto file = fmt::output_file(path.string(), fmt::buffer_size = 1 << 20);
  file.print("userId,movieId,rating,timestamp\n");
  for (const Rating& rating : ratings) {
    file.print("{},{},{}.{},{}\n", rating.user, rating.film, rating.half_stars / 2, rating.half_stars % 2 * 5,
               rating.second);
  }
  file.close();
}

}  // namespace

int main(int argc, char** argv) try {
  std::filesystem::path folder;
  bool shuffled = false;
  double scale = 1;
  uint64_t seed = 25;
  CLI::App app("Writes movies.csv and ratings.csv with the shape of MovieLens 25M.");
  app.add_option("folder", folder, "Where to write")->required();
  app.add_flag("--shuffled", shuffled, "The same ratings in random order, instead of by user and film");
  app.add_option("--scale", scale, "Multiplies the numbers of users and ratings")->check(CLI::Range(0.0001, 100.0));
  app.add_option("--seed", seed, "The same seed gives the same files");
  CLI11_PARSE(app, argc, argv);

  Random random(seed);
  const std::vector<Film> films = MakeFilms(random);
  std::vector<Rating> ratings = MakeRatings(films, scale, random);
  if (shuffled) random.Shuffle(ratings);

  // ratings.csv appears last and whole, so a folder that has it is complete.
  std::filesystem::create_directories(folder);
  WriteFilms(films, folder / "movies.csv");
  WriteRatings(ratings, folder / "ratings.csv.partial");
  std::filesystem::rename(folder / "ratings.csv.partial", folder / "ratings.csv");
  return 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "movielens-generate: {}\n", error.what());
  return 1;
}
