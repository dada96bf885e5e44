import static java.nio.charset.StandardCharsets.UTF_8;

/** What every server here replies: a little JSON, made anew for each request. */
class Answer {
    static byte[] to(String path) {
        StringBuilder json = new StringBuilder("{\"path\":\"").append(path).append("\",\"items\":[");
        for (int i = 0; i < 10; i++) json.append(i == 0 ? "" : ",").append("{\"id\":").append(i).append('}');
        return json.append("]}").toString().getBytes(UTF_8);
    }
}
