// PhotoLab, the app of lanescope's demo. It is made up, and has never been compiled.

final class Pipeline {
    func run() {
        while let url = inbox.take() {
            processImage(url)
        }
    }

    func awaitResize() -> Image {
        resized.wait()
        return resizer.output
    }
}

func processImage(_ url: URL) {
    let decoder = Decoder.open(url)
    resizer.inbox.put(decoder.decode())
    let small = pipeline.awaitResize()
    library.save(small)
    cache.insert(small)
}

final class Decoder {
    static func open(_ url: URL) -> Decoder {
        let bytes = read(path: url.path)
        return Decoder(header: Header(parsing: bytes), bytes: bytes)
    }

    func decode() -> Image {
        var image = Image(size: header.size)
        for strip in header.strips {
            let rows = decode_strip(bytes, strip)
            image.rows[strip.range] = rows
        }
        return image
    }
}

final class Resizer {
    func run() {
        while let image = inbox.take() {
            if image.isPanorama {
                cache.insert(image)
            } else {
                output = resize(image)
            }
            pipeline.resized.signal()
        }
    }

    func resize(_ image: Image) -> Image {
        var small = Image(fitting: image, into: 512)
        if image.isPanorama {
            // Too wide for vImage.
            for row in small.rows.indices { small.rows[row] = lanczos(row: row) }
        } else {
            vImageScale_ARGB8888(&image.buffer, &small.buffer, nil, 0)
        }
        small.rows.each(onWorker: image.isPanorama, sharpen)
        return small
    }

    func lanczos(row: Int) -> [Pixel] {
        var pixels = [Pixel](repeating: .clear, count: width)
        for x in 0..<width {
            let centre = (Float(x) + 0.5) * scale
            for tap in taps(around: centre) {
                let w = weight((Float(tap) - centre) / scale)
                pixels[x] += source[row, tap] * w
            }
        }
        return pixels
    }

    // The same for every row, so a table would do.
    @inline(__always) func weight(_ x: Float) -> Float {
        let angle = Float.pi * x
        return 3 * sin(angle) * sin(angle / 3) / (angle * angle)
    }

    func sharpen(row: Int) {
        for x in 1..<width - 1 {
            target[row, x] += (target[row, x] - blurred[row, x]) * amount
        }
    }
}

final class ThumbnailCache {
    func insert(_ image: Image) {
        lock.lock()
        defer { lock.unlock() }
        let fitted = image.isSmall ? image : resizer.resize(image)
        let thumbnail = Thumbnail(fitted)
        thumbnail.layer = makeLayer(for: fitted)
        entries[image.id] = thumbnail
    }

    func lookup(_ id: Image.ID) -> Thumbnail? {
        lock.withLock { entries[id] }
    }
}

final class GridView: UIView {
    func layout() {
        for cell in visibleCells() {
            cell.thumbnail = cache.lookup(cell.id)
        }
    }

    func visibleCells() -> [GridCell] {
        photos.filter { $0.frame.intersects(bounds) }.map(GridCell.init)
    }

    override func draw(_ rect: CGRect) {
        for cell in cells { canvas.blend(cell.pixels, at: cell.origin) }
    }
}
